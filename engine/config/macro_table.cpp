#include "engine/config/macro_table.h"

#include <utility>

#include "engine/facts/defaults.h"
#include "engine/source/collections.h"

namespace condor_policy::config {
namespace {

// Whether a host that reads `viewpoint` is sure to read `branch` too.
bool isCertainFrom(const Branch* viewpoint, const Branch* branch) {
  while (branch != nullptr && !branch->conditionUnknown) branch = branch->parent;
  return liesWithin(viewpoint, branch);
}

bool maySet(const UnreadFile& file, std::string_view name) {
  return file.mayDefine && (file.names.empty() || matchesAnyWildcard(name, file.names));
}

}  // namespace

Hole MacroDefinition::hole() const {
  if (setting.conditional) return Hole::Conditional;
  return raw == nullptr && builtIn.empty() && setting.unread != nullptr ? Hole::UnreadFile : Hole::None;
}

MacroDefinition MacroTable::find(std::string_view name, const Branch* viewpoint) const {
  MacroDefinition found = findWinner(name, viewpoint);
  if (found.setting.provider == Provider::Detected) return found;
  const Statement* winner = found.setting.statement;
  for (auto file = unread_.rbegin(); file != unread_.rend(); ++file) {
    if (winner != nullptr && file->position <= winner->position) break;
    if (maySet(*file, name)) {
      found.setting.unread = &*file;
      break;
    }
  }
  return found;
}

MacroDefinition MacroTable::findWinner(std::string_view name, const Branch* viewpoint) const {
  for (const std::string* prefix : {&viewer_.localName, &viewer_.subsystem}) {
    if (prefix->empty()) continue;
    if (std::optional<MacroDefinition> found = findExactly(cat(*prefix, '.', name), viewpoint)) {
      found->setting.prefixed = true;
      return *found;
    }
  }
  if (std::optional<MacroDefinition> found = findExactly(name, viewpoint)) return *found;
  return {.setting = {.name = std::string(name)}};
}

std::optional<MacroDefinition> MacroTable::findExactly(std::string_view name, const Branch* viewpoint) const {
  const std::vector<const RawValue*>& values = history(name);
  for (auto value = values.rbegin(); value != values.rend(); ++value) {
    const Statement& statement = *(*value)->statement;
    if (excludeEachOther(statement.branch, viewpoint)) continue;
    return MacroDefinition{.setting = {.provider = statement.provider,
                                       .name = statement.name,
                                       .statement = &statement,
                                       .conditional = !isCertainFrom(viewpoint, statement.branch)},
                           .raw = *value};
  }
  const std::optional<facts::Default> entry = facts::findDefault(name, viewer_.version);
  if (!entry) return std::nullopt;
  std::string fullName =
      entry->subsystem.empty() ? std::string(entry->name) : cat(entry->subsystem, '.', entry->name);
  return MacroDefinition{.setting = {.provider = Provider::BuiltIn, .name = std::move(fullName)},
                         .builtIn = entry->value};
}

const RawValue* MacroTable::rawValueOf(const Statement& assignment) const {
  return valueAt(values_, &assignment);
}

const std::vector<const RawValue*>& MacroTable::history(std::string_view name) const {
  static const std::vector<const RawValue*> kNever;
  const auto found = histories_.find(name);
  return found != histories_.end() ? found->second : kNever;
}

void MacroTable::define(RawValue value) {
  const Statement* statement = value.statement;
  histories_[statement->name].push_back(&(values_[statement] = std::move(value)));
}

}  // namespace condor_policy::config
