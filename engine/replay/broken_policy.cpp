#include "engine/replay/broken_policy.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "engine/facts/knobs.h"
#include "engine/facts/policy.h"

namespace condor_policy::replay {
namespace {

struct BrokenValue {
  Diagnostic what;
  bool stopsDaemon = false;
};

std::vector<const pool::Daemon*> daemonsOrDefaults(const pool::Pool& pool, pool::DaemonKind kind) {
  std::vector<const pool::Daemon*> daemons = pool.daemons(kind);
  if (daemons.empty() && kind != pool::DaemonKind::Defrag) daemons.push_back(&pool.daemonOrDefaults(kind));
  return daemons;
}

NameSet knobsToRead(const pool::Daemon& daemon) {
  NameSet names;
  // Whether a prefix is this daemon's shows in the value.
  for (const std::string& name : daemon.config().assignedNames()) names.emplace(withoutPrefix(name));
  // A default may use a macro that the site sets.
  for (const facts::PolicyExpression& expression : facts::allPolicyExpressions()) {
    if (expression.name.find('*') == std::string_view::npos) names.emplace(expression.name);
  }
  return names;
}

std::optional<BrokenValue> checkExpression(const pool::Daemon& daemon, const std::string& name,
                                           const facts::PolicyName& policy) {
  const facts::PolicyExpression& expression = *policy.expression;
  // A default request may be a size with a unit.
  if (!expression.isReadBy(daemon.subsystem()) || expression.name == "JOB_DEFAULT_REQUEST*")
    return std::nullopt;
  if (policy.slotType && !daemon.knob(cat("NUM_SLOTS_TYPE_", *policy.slotType)).isSet()) return std::nullopt;
  const pool::Knob& knob = daemon.knob(name);
  const classad::ParseError* error = knob.isKnown() ? knob.parseError() : nullptr;
  if (error == nullptr) return std::nullopt;
  const bool stopsDaemon =
      expression.keeping == facts::PolicyExpression::Keeping::NotInSlot
          ? facts::isListedIn("DEFRAG_REQUIREMENTS DEFRAG_WHOLE_MACHINE_EXPR DEFRAG_RANK", name)
          : !facts::isListedIn("SLOT_WEIGHT CPU_BUSY WithinResourceLimits", expression.name);
  return BrokenValue{{cat(name, " does not parse: ", error->message), knob.spanOf(error->range)},
                     stopsDaemon};
}

std::optional<BrokenValue> checkConstant(const pool::Daemon& daemon, const std::string& name) {
  const std::optional<facts::KnobFacts> known = facts::findKnob(name, daemon.version());
  if (!known || !known->isRead() || known->loose || known->lenient || !known->mayBeReadBy(daemon.subsystem()))
    return std::nullopt;
  const pool::Knob& knob = daemon.knob(name);
  if (!knob.isSet() || !knob.isKnown()) return std::nullopt;
  const bool isNumber = known->type == facts::KnobType::Integer || known->type == facts::KnobType::Real;
  if (isNumber ? knob.integer() || knob.number() : known->type != facts::KnobType::Boolean || knob.boolean())
    return std::nullopt;
  return BrokenValue{{cat(name, isNumber ? " is not a number that it may be" : " is neither true nor false"),
                      knob.valueSpan()},
                     true};
}

}  // namespace

Result<std::vector<Diagnostic>> findBrokenPolicy(const pool::Pool& recordedUnder, const pool::Pool& played) {
  using enum pool::DaemonKind;
  std::vector<Diagnostic> warnings;
  for (const pool::DaemonKind kind : {Negotiator, Schedd, Startd, Defrag}) {
    const std::vector<const pool::Daemon*> earlier = daemonsOrDefaults(recordedUnder, kind);
    for (const pool::Daemon* daemon : daemonsOrDefaults(played, kind)) {
      const auto isNew = [&](const std::string& name) {
        return &recordedUnder != &played && std::ranges::none_of(earlier, [&](const pool::Daemon* old) {
          return old->knob(name).text() == daemon->knob(name).text();
        });
      };
      for (const std::string& name : knobsToRead(*daemon)) {
        const std::optional<facts::PolicyName> policy = facts::findPolicyExpression(name);
        std::optional<BrokenValue> broken = policy        ? checkExpression(*daemon, name, *policy)
                                            : isNew(name) ? checkConstant(*daemon, name)
                                                          : std::nullopt;
        if (!broken) continue;
        const std::string who = toLower(pool::subsystemName(kind));
        broken->what.notes.push_back(
            {{}, cat("the ", who, broken->stopsDaemon ? " would exit on this" : " goes on without it")});
        if (broken->stopsDaemon && isNew(name)) return std::move(broken->what);
        broken->what.severity = Severity::Warning;
        warnings.push_back(std::move(broken->what));
      }
    }
  }
  return warnings;
}

}  // namespace condor_policy::replay
