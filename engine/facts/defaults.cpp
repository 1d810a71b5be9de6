#include "engine/facts/defaults.h"

#include <cstddef>

#include "engine/facts/table.h"
#include "engine/source/collections.h"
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
  return row ? std::optional(toDefault(*row)) : std::nullopt;
}

std::vector<Default> allDefaults(CondorVersion version) {
  return mapEach(rowsIn(data::defaults, version), toDefault);
}

std::optional<Template> findTemplate(std::string_view category, std::string_view name,
                                     CondorVersion version) {
  const std::optional<Row> row = findRow(data::templates, cat(category, ':', name), version);
  return row ? std::optional(toTemplate(*row)) : std::nullopt;
}

std::vector<Template> allTemplates(CondorVersion version) {
  return mapEach(rowsIn(data::templates, version), toTemplate);
}

}  // namespace condor_policy::facts
