#include "explain/knob/history.h"

#include "engine/facts/defaults.h"
#include "engine/source/text.h"

namespace condor_policy::explain {
namespace {

using config::Statement;
using config::StatementKind;

bool assignsUnderAnyPrefix(const Statement& statement, std::string_view name) {
  return statement.kind == StatementKind::Assignment &&
         (equalsIgnoreCase(statement.name, name) || endsWithIgnoreCase(statement.name, cat('.', name)));
}

// In HTCondor's order of look-up.
std::vector<std::string> namesTried(const config::Config& config, std::string_view name) {
  std::vector<std::string> names;
  for (const std::string& prefix : {config.localName(), config.subsystem()}) {
    if (!prefix.empty() && (names.empty() || !equalsIgnoreCase(prefix, config.localName())))
      names.push_back(cat(prefix, '.', name));
  }
  names.emplace_back(name);
  return names;
}

std::vector<KnobAssignment> listAssignments(const config::Config& config, std::string_view name,
                                            const std::vector<std::string>& tried) {
  std::vector<KnobAssignment> all;
  for (auto each = tried.rbegin(); each != tried.rend(); ++each) {
    const auto entry = facts::findDefault(*each, config.version());
    if (entry && !entry->value.empty()) all.push_back({.name = *each, .text = std::string(entry->value)});
  }
  for (const Statement& statement : config.statements()) {
    if (assignsUnderAnyPrefix(statement, name))
      all.push_back({&statement, statement.provider, statement.name, statement.value.display()});
  }
  const config::Setting winner = config.lookup(name);
  if (winner.provider == config::Provider::Detected)
    all.push_back({nullptr, winner.provider, winner.name, winner.statement->value.display()});
  return all;
}

// `wanted` holds the names whose values, as they stand after this assignment, reach the final value. It is
// changed to those before it.
AssignmentEffect stepBack(const KnobAssignment& assignment, NameSet& wanted) {
  const Statement* statement = assignment.statement;
  const bool isCertain = statement == nullptr || statement->taken == config::Taken::Yes;
  if (isCertain) wanted.erase(assignment.name);
  if (statement == nullptr) return AssignmentEffect::Sets;
  for (const config::SelfReference& self : statement->selfReferences) wanted.insert(self.earlier.name);
  if (!isCertain) return AssignmentEffect::Conditional;
  return statement->selfReferences.empty() ? AssignmentEffect::Sets : AssignmentEffect::Extends;
}

}  // namespace

std::vector<KnobAssignment> historyOfKnob(const config::Config& config, std::string_view name) {
  const std::vector<std::string> tried = namesTried(config, name);
  const NameSet visible(tried.begin(), tried.end());
  const config::Setting winner = config.lookup(name);
  NameSet wanted = {winner.name};
  // If a prefixed assignment is not made after all, the plain name counts.
  if (winner.conditional && config.assignmentsTo(winner.name).front()->taken != config::Taken::Yes)
    wanted.emplace(name);

  std::vector<KnobAssignment> history = listAssignments(config, name, tried);
  NameSet assignedLater;
  for (auto each = history.rbegin(); each != history.rend(); ++each) {
    if (each->statement != nullptr && !each->statement->assigns()) {
      each->effect = AssignmentEffect::NotTaken;
      continue;
    }
    const bool isLast = assignedLater.insert(each->name).second;
    if (!visible.contains(each->name)) {
      each->effect = AssignmentEffect::OtherDaemon;
    } else if (wanted.contains(each->name)) {
      each->effect = stepBack(*each, wanted);
    } else {
      each->effect = isLast ? AssignmentEffect::Outranked : AssignmentEffect::Overwritten;
    }
  }
  return history;
}

}  // namespace condor_policy::explain
