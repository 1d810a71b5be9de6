#include "engine/prove/equivalence.h"

#include <algorithm>

#include "engine/classad/walk.h"
#include "engine/negotiator/references.h"
#include "engine/prove/lone_comparison.h"
#include "engine/prove/slot_comparison.h"
#include "engine/prove/slot_kind.h"
#include "engine/simulate/unmodelled.h"
#include "engine/startd/machine_resources.h"

namespace condor_policy::prove {
namespace {

using facts::PolicyExpression;

bool isKeptInSlot(const facts::PolicyName& name, const pool::Daemon& daemon) {
  return name.expression->keeping != PolicyExpression::Keeping::NotInSlot &&
         daemon.kind() == pool::DaemonKind::Startd;
}

}  // namespace

Equivalence comparePolicy(std::string_view knob, const pool::Daemon& before, const pool::Daemon& after) {
  const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
  if (!name) return notSettled("it is no policy expression");
  for (const pool::Daemon* side : {&before, &after}) {
    for (const auto& [other, bearing] : simulate::unmodelledKnobs(*side, facts::kAnyEffect)) {
      if (bearing.effects == facts::kAnyEffect)
        return notSettled(other->name(), ' ', bearing.what, ", which is not modelled");
    }
  }
  if (name->expression->whenEmpty.empty() &&
      knobInForce(before, knob, *name).isSet() != knobInForce(after, knob, *name).isSet())
    return notSettled("where it is not set, HTCondor follows a rule of its own");
  if (!isKeptInSlot(*name, after)) return compareAlone(knob, *name, before, after);
  // A value that no slot uses today may be used tomorrow, or by a file that was not given.
  for (const pool::Daemon* side : {&before, &after}) {
    if (std::string obstacle = obstacleIn(side->knob(knob)); !obstacle.empty()) return notSettled(obstacle);
  }
  return compareInSlots(*name, before, after);
}

std::vector<std::string> siteAttributesBehind(std::string_view knob, const pool::Daemon& daemon) {
  const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
  const pool::Knob& written = daemon.knob(knob);
  if (!name || daemon.kind() != pool::DaemonKind::Startd || !written.isSet() ||
      classad::references(written.expr()).empty())
    return {};
  const SlotSide side(daemon, {name->slotType.value_or(0), 1});
  const NameSet read =
      negotiator::withOwnReferences(side.rules.configured.with("_Knob", written.expr()), {"_Knob"});
  std::vector<std::string> names;
  for (const startd::SlotAttribute& attribute : side.configured) {
    if (attribute.listedIn != nullptr && read.contains(attribute.name))
      names.push_back(attribute.knob->name());
  }
  return names;
}

std::string policyFingerprint(std::string_view knob, const pool::Daemon& daemon) {
  const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
  if (!name) return "";
  std::string text;
  const auto add = [&text](const pool::Knob& one) {
    text += cat(one.name(), '=', one.text(), one.isDefault(), one.grounds().areFirm() ? '\n' : '?');
  };
  add(knobInForce(daemon, knob, *name));
  for (const simulate::UnmodelledKnob& other : simulate::unmodelledKnobs(daemon, facts::kAdmitsJobs))
    add(*other.knob);
  if (!isKeptInSlot(*name, daemon)) return text + daemon.knob("ALLOW_PSLOT_PREEMPTION").text();
  const SlotSide side(daemon, {name->slotType.value_or(0), 1});
  text += join(side.resources, " ");
  for (const char* list : kListsOfCopies) add(daemon.knob(list));
  NameSet read;
  for (const PolicyExpression* user : side.usersOf(*name)) read.merge(side.readBy(*user));
  for (const std::string& attribute : read) {
    text += cat(copiesFromJob(side.rules, attribute), side.published.isKeptByStartd(attribute),
                side.published.programThatMaySet(attribute).has_value());
  }
  for (const startd::SlotAttribute& attribute : side.configured) {
    if (read.contains(attribute.name) || readsByText(attribute.expr)) add(*attribute.knob);
  }
  const std::vector<std::string> forms = startd::assignedKnobs(daemon, "SLOT");
  const bool variesBySlot = std::ranges::any_of(forms, [&read](const std::string& form) {
    return std::ranges::any_of(
        read, [&form](const std::string& attribute) { return endsWithIgnoreCase(form, '_' + attribute); });
  });
  if (!variesBySlot) return text;
  for (const std::string& form : forms) add(daemon.knob(form));
  for (const std::string& count : startd::assignedKnobs(daemon, "NUM_SLOTS")) add(daemon.knob(count));
  return text;
}

}  // namespace condor_policy::prove
