#include "engine/config/macro_table.h"

#include <utility>

#include "engine/facts/defaults.h"

namespace condor_policy::config {
namespace {

// Whether a host that reads `viewpoint` is sure to read `branch` too.
bool isCertainFrom(const Branch* viewpoint, const Branch* branch) {
  while (branch != nullptr && !branch->conditionUnknown) branch = branch->parent;
  return liesWithin(viewpoint, branch);
}

Definition builtInDefinition(const facts::Default& entry) {
  const bool general = entry.subsystem.empty();
  return {.setting = {.provider = Provider::BuiltIn,
                      .name = general ? std::string(entry.name) : cat(entry.subsystem, '.', entry.name)},
          .builtIn = entry.value};
}

bool maySet(const UnreadFile& file, std::string_view name) {
  return file.mayDefine && (file.names.empty() || matchesAnyWildcard(name, file.names));
}

}  // namespace

Hole Definition::hole() const {
  if (setting.conditional) return Hole::Conditional;
  return raw == nullptr && builtIn.empty() && setting.unread != nullptr ? Hole::UnreadFile : Hole::None;
}

Definition MacroTable::find(std::string_view name, const Branch* viewpoint) const {
  Definition found = findWinner(name, viewpoint);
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

Definition MacroTable::findWinner(std::string_view name, const Branch* viewpoint) const {
  for (const Prefix prefix : {Prefix::LocalName, Prefix::Subsystem}) {
    const std::string& word = prefix == Prefix::LocalName ? viewer_.localName : viewer_.subsystem;
    if (word.empty()) continue;
    const std::string prefixed = cat(word, '.', name);
    std::optional<Definition> found = findAssigned(prefixed, viewpoint);
    if (!found) {
      if (const auto entry = facts::findDefault(prefixed, viewer_.version)) found = builtInDefinition(*entry);
    }
    if (found) {
      found->setting.prefix = prefix;
      return *found;
    }
  }
  if (std::optional<Definition> found = findAssigned(name, viewpoint)) return *found;
  if (const auto entry = facts::findDefault(name, viewer_.version)) return builtInDefinition(*entry);
  return {.setting = {.name = std::string(name)}};
}

std::optional<Definition> MacroTable::findAssigned(std::string_view name, const Branch* viewpoint) const {
  const std::vector<const RawValue*>& values = history(name);
  for (auto value = values.rbegin(); value != values.rend(); ++value) {
    const Statement& statement = *(*value)->statement;
    if (excludeEachOther(statement.branch, viewpoint)) continue;
    return Definition{.setting = {.provider = statement.provider,
                                  .name = statement.name,
                                  .statement = &statement,
                                  .conditional = !isCertainFrom(viewpoint, statement.branch)},
                      .raw = *value};
  }
  return std::nullopt;
}

const RawValue* MacroTable::rawValueOf(const Statement& assignment) const {
  const auto found = values_.find(&assignment);
  return found != values_.end() ? &found->second : nullptr;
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
