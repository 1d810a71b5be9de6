#include "engine/facts/defaults.h"

#include <cstddef>

#include "engine/facts/table.h"
#include "engine/source/text.h"

namespace condor_policy::facts {
namespace {

Default toDefault(const Row& row) {
  const std::string_view name = row.name();
  const std::size_t dot = name.find('.');
  if (dot == std::string_view::npos) return {{}, name, row.columnsFrom(2)};
  return {name.substr(0, dot), name.substr(dot + 1), row.columnsFrom(2)};
}

Template toTemplate(const Row& row) {
  const std::string_view name = row.name();
  const std::size_t colon = name.find(':');
  return {name.substr(0, colon), name.substr(colon + 1), row.indentedLines()};
}

}  // namespace

std::optional<Default> findDefault(std::string_view name, CondorVersion version, std::string_view subsystem) {
  std::optional<Row> row;
  if (!subsystem.empty()) row = findRow(data::defaults, cat(subsystem, '.', name), version);
  if (!row) row = findRow(data::defaults, name, version);
  if (!row) return std::nullopt;
  return toDefault(*row);
}

std::vector<Default> allDefaults(CondorVersion version) {
  std::vector<Default> all;
  for (const Row& row : allRows(data::defaults)) {
    if (row.holdsIn(version)) all.push_back(toDefault(row));
  }
  return all;
}

std::optional<Template> findTemplate(std::string_view category, std::string_view name,
                                     CondorVersion version) {
  const std::optional<Row> row = findRow(data::templates, cat(category, ':', name), version);
  if (!row) return std::nullopt;
  return toTemplate(*row);
}

std::vector<Template> allTemplates(CondorVersion version) {
  std::vector<Template> all;
  for (const Row& row : allRows(data::templates)) {
    if (row.holdsIn(version)) all.push_back(toTemplate(row));
  }
  return all;
}

}  // namespace condor_policy::facts
