#include "engine/facts/table.h"

#include <algorithm>

#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

// Removes and returns the first row of `table`.
Row takeRow(std::string_view& table) {
  std::size_t end = table.find('\n');
  while (end != kNone && table.substr(end + 1).starts_with('\t')) end = table.find('\n', end + 1);
  const Row row(table.substr(0, end));
  table.remove_prefix(end == kNone ? table.size() : end + 1);
  return row;
}

std::string_view withoutHeading(std::string_view table) {
  while (table.starts_with('#')) takeRow(table);
  return table;
}

std::size_t startOfRowAround(std::string_view table, std::size_t offset) {
  while (offset > 0 && (table[offset - 1] != '\n' || table[offset] == '\t')) --offset;
  return offset;
}

}  // namespace

std::string_view Row::columnsFrom(std::size_t index) const {
  std::string_view rest = text_.substr(0, text_.find('\n'));
  for (; index > 0; --index) {
    const std::size_t tab = rest.find('\t');
    if (tab == kNone) return {};
    rest.remove_prefix(tab + 1);
  }
  return rest;
}

std::string_view Row::column(std::size_t index) const {
  const std::string_view rest = columnsFrom(index);
  return rest.substr(0, rest.find('\t'));
}

std::string_view Row::indentedLines() const {
  const std::size_t end = text_.find('\n');
  return end == kNone ? std::string_view() : text_.substr(end + 1);
}

std::vector<ReleaseSpan> Row::releases() const {
  const auto bound = [](std::string_view text) {
    return text.empty() ? std::nullopt : CondorVersion::parse(text);
  };
  std::vector<ReleaseSpan> spans;
  for (const std::string_view span : split(column(1), ',')) {
    const std::size_t dots = span.find("..");
    spans.push_back({bound(span.substr(0, dots)), bound(span.substr(dots + 2))});
  }
  return spans;
}

bool Row::holdsIn(CondorVersion version) const {
  if (column(1) == "..") return true;
  const std::vector<ReleaseSpan> spans = releases();
  return std::any_of(spans.begin(), spans.end(),
                     [version](const ReleaseSpan& span) { return span.contains(version); });
}

std::pair<std::optional<double>, std::optional<double>> parseRange(std::string_view column) {
  const std::size_t dots = column.find("..");
  if (dots == kNone) return {};
  return {parseReal(column.substr(0, dots)), parseReal(column.substr(dots + 2))};
}

std::vector<Row> allRows(std::string_view table) {
  std::vector<Row> rows;
  for (table = withoutHeading(table); !table.empty();) rows.push_back(takeRow(table));
  return rows;
}

std::vector<Row> rowsNamed(std::string_view table, std::string_view name) {
  table = withoutHeading(table);
  std::size_t low = 0;
  std::size_t high = table.size();
  while (low < high) {
    const std::size_t middle = startOfRowAround(table, low + (high - low) / 2);
    std::string_view rest = table.substr(middle);
    if (compareIgnoreCase(takeRow(rest).name(), name) < 0) {
      low = table.size() - rest.size();
    } else {
      high = middle;
    }
  }
  std::vector<Row> rows;
  for (table.remove_prefix(low); !table.empty();) {
    const Row row = takeRow(table);
    if (!equalsIgnoreCase(row.name(), name)) break;
    rows.push_back(row);
  }
  return rows;
}

std::optional<Row> findRow(std::string_view table, std::string_view name, CondorVersion version) {
  for (const Row& row : rowsNamed(table, name)) {
    if (row.holdsIn(version)) return row;
  }
  return std::nullopt;
}

}  // namespace condor_policy::facts
