#include "engine/facts/table.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <span>
#include <unordered_map>

#include "engine/source/collections.h"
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

ReleaseSpan parseSpan(std::string_view span) {
  const auto bound = [](std::string_view text) {
    return text.empty() ? std::nullopt : CondorVersion::parse(text);
  };
  const std::size_t dots = span.find("..");
  return {bound(span.substr(0, dots)), bound(span.substr(dots + 2))};
}

// A table's rows, and where the run of each name starts.
struct Index {
  std::vector<Row> rows;
  std::unordered_map<std::string_view, std::size_t, HashIgnoreCase, EqualIgnoreCase> starts;
};

const Index& indexOf(std::string_view table) {
  // Once a thread has met a table, it finds it without the lock.
  thread_local std::map<const char*, const Index*> met;
  const Index*& known = met[table.data()];
  if (known != nullptr) return *known;

  static std::mutex mutex;
  static std::map<const char*, Index> indexes;
  const std::lock_guard lock(mutex);
  const auto [entry, isNew] = indexes.try_emplace(table.data());
  Index& index = entry->second;
  if (isNew) {
    index.rows = allRows(table);
    index.starts.reserve(index.rows.size());
    for (std::size_t at = 0; at < index.rows.size(); ++at)
      index.starts.try_emplace(index.rows[at].name(), at);
  }
  known = &index;
  return index;
}

std::span<const Row> runOf(std::string_view table, std::string_view name) {
  const Index& index = indexOf(table);
  const auto start = index.starts.find(name);
  if (start == index.starts.end()) return {};
  std::size_t end = start->second + 1;
  while (end < index.rows.size() && equalsIgnoreCase(index.rows[end].name(), name)) ++end;
  return std::span(index.rows).subspan(start->second, end - start->second);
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

std::vector<ReleaseSpan> Row::releases() const { return mapEach(split(column(1), ','), parseSpan); }

bool Row::holdsIn(CondorVersion version) const {
  for (std::string_view rest = column(1); !rest.empty();) {
    const std::string_view span = rest.substr(0, rest.find(','));
    if (parseSpan(span).contains(version)) return true;
    rest.remove_prefix(std::min(span.size() + 1, rest.size()));
  }
  return false;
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

std::vector<Row> rowsIn(std::string_view table, CondorVersion version) {
  return allThat(allRows(table), [version](const Row& row) { return row.holdsIn(version); });
}

std::vector<Row> rowsNamed(std::string_view table, std::string_view name) {
  const std::span<const Row> run = runOf(table, name);
  return {run.begin(), run.end()};
}

std::optional<Row> findRow(std::string_view table, std::string_view name, CondorVersion version) {
  for (const Row& row : runOf(table, name)) {
    if (row.holdsIn(version)) return row;
  }
  return std::nullopt;
}

}  // namespace condor_policy::facts
