#include "rules/upgrades/dated_knobs.h"

#include "rules/knobs/arm_values.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

bool isOfAnotherRelease(const facts::KnobFacts& knob) {
  using enum facts::KnobStatus;
  return !knob.loose && (knob.status == Removed || knob.status == Deprecated || knob.status == NotYet);
}

// Whether the statement stands behind `if version`, so that its author has thought of other releases.
bool isForSomeReleases(const config::Statement& statement) {
  for (const config::Branch* branch = statement.branch; branch != nullptr; branch = branch->parent) {
    if (branch->testsVersion) return true;
  }
  return false;
}

// The names that another value expands, or that a list of attributes publishes.
NameSet namesInOtherUse(const pool::Host& host) {
  NameSet names = namesThatOthersExpand(host.config());
  for (const std::string& name : host.config().assignedNames()) {
    if (!endsWithIgnoreCase(name, "_ATTRS") && !endsWithIgnoreCase(name, "_EXPRS")) continue;
    for (const std::string& item : host.knob(name).list()) names.insert(item);
  }
  return names;
}

}  // namespace

lint::Finding DatedKnob::finding(std::string message) const {
  lint::Finding made{.message = std::move(message), .primary = first().nameSpan};
  if (assignments.size() > 1) {
    made.related.push_back({assignments[1]->nameSpan,
                            assignments.size() == 2 ? "it is set here too"
                                                    : cat("it is set here too, and in ",
                                                          counted(assignments.size() - 2, "more place"))});
  }
  return made;
}

DatedKnobs::DatedKnobs(lint::RuleContext& context, const pool::Host& host) {
  for (const std::string& name : host.config().assignedNames()) {
    std::optional<facts::KnobFacts> known = facts::findKnob(name, host.version());
    if (!known || !isOfAnotherRelease(*known) || context.pool().isSiteKnob(name)) continue;
    std::vector<const config::Statement*> assignments = host.config().assignmentsTo(name);
    // To clear a knob asks for nothing that its absence would not give.
    std::erase_if(assignments, [](const config::Statement* one) {
      return one->provider != config::Provider::File || isForSomeReleases(*one) ||
             trim(one->value.str()).empty();
    });
    if (!assignments.empty()) all.push_back({*std::move(known), std::move(assignments)});
  }
  NameSet dormant;
  for (const config::Statement& statement : host.config().statements()) {
    if (!isDormant(statement) || statement.kind != config::StatementKind::Assignment ||
        statement.value.empty() || !host.config().assignmentsTo(statement.name).empty() ||
        !dormant.insert(statement.name).second) {
      continue;
    }
    std::optional<facts::KnobFacts> known = facts::findKnob(statement.name, host.version());
    if (known && !known->loose && known->status == facts::KnobStatus::Removed &&
        !context.pool().isSiteKnob(statement.name))
      all.push_back({*std::move(known), {&statement}});
  }
  if (all.empty()) return;
  const NameSet used = namesInOtherUse(host);
  std::erase_if(all, [&used](const DatedKnob& knob) { return used.contains(knob.first().name); });
}

std::string releaseName(CondorVersion version) {
  std::string name = version.text();
  if (name.ends_with(".0")) name.resize(name.size() - 2);
  return name;
}

}  // namespace condor_policy::rules
