// Reads the compiled-in tables where they lie, so that they cost nothing until they are used.
// Private to engine/facts; docs/knob-facts.md describes the format.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/source/condor_version.h"

namespace condor_policy::facts {

namespace data {
extern const std::string_view attributes;
extern const std::string_view defaults;
extern const std::string_view knobs;
extern const std::string_view placeholders;
extern const std::string_view submit_commands;
extern const std::string_view subsystems;
extern const std::string_view templates;
}  // namespace data

// The releases from `first` up to, but not including, `end`. An unset side is open.
struct ReleaseSpan {
  std::optional<CondorVersion> first;
  std::optional<CondorVersion> end;

  [[nodiscard]] bool contains(CondorVersion version) const {
    return (!first || *first <= version) && (!end || version < *end);
  }
};

// One line of tab-separated columns (a name, its releases, the rest), and any indented lines below.
class Row {
 public:
  explicit Row(std::string_view text) : text_(text) {}

  [[nodiscard]] std::string_view name() const { return text_.substr(0, text_.find('\t')); }
  [[nodiscard]] std::string_view column(std::size_t index) const;
  // That column and all after it, for a last column that may hold tabs.
  [[nodiscard]] std::string_view columnsFrom(std::size_t index) const;
  [[nodiscard]] std::string_view indentedLines() const;

  [[nodiscard]] std::vector<ReleaseSpan> releases() const;
  [[nodiscard]] bool holdsIn(CondorVersion version) const;

 private:
  std::string_view text_;
};

// The ends of a range column, "0..1" or "1.."; an unset one is open.
std::pair<std::optional<double>, std::optional<double>> parseRange(std::string_view column);

// The value whose name in `names` is `word`, or else the first value.
template <typename Enum, std::size_t kCount>
Enum parseEnum(const std::array<std::string_view, kCount>& names, std::string_view word) {
  const auto found = std::find(names.begin(), names.end(), word);
  return static_cast<Enum>(found == names.end() ? 0 : found - names.begin());
}

std::vector<Row> allRows(std::string_view table);
std::vector<Row> rowsIn(std::string_view table, CondorVersion version);
// These two index the table, which must last, on first use. The rows of one name stand together.
std::vector<Row> rowsNamed(std::string_view table, std::string_view name);
std::optional<Row> findRow(std::string_view table, std::string_view name, CondorVersion version);

}  // namespace condor_policy::facts
