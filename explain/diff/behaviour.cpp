#include "explain/diff/behaviour.h"

#include "engine/facts/knobs.h"
#include "engine/facts/policy.h"
#include "engine/prove/equivalence.h"

namespace condor_policy::diff {

bool isPolicy(const pool::Daemon& daemon, std::string_view knob) {
  const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
  if (!name || !name->expression->isReadBy(daemon.subsystem())) return false;
  // The startd finds a _VM form only if a list puts it in the slot's ad.
  const std::optional<facts::KnobFacts> known = facts::findKnob(knob, daemon.version());
  return (known && known->isRead()) || isSiteAttribute(daemon, knob);
}

bool isSiteAttribute(const pool::Daemon& daemon, std::string_view knob) {
  return daemon.kind() == pool::DaemonKind::Startd &&
         (daemon.knob("STARTD_ATTRS").lists(knob) || daemon.knob("STARTD_EXPRS").lists(knob));
}

PolicyForm readPolicyForm(const pool::Daemon& daemon, std::string_view knob) {
  return {&daemon, prove::siteAttributesBehind(knob, daemon), prove::policyFingerprint(knob, daemon)};
}

Behaviour compareBehaviour(std::string_view knob, const PolicyForm& before, const PolicyForm& after) {
  const prove::Equivalence found = prove::comparePolicy(knob, *before.daemon, *after.daemon);
  switch (found.kind) {
    case prove::Equivalence::Kind::Same: return {Behaviour::Verdict::Same};
    case prove::Equivalence::Kind::Differs:
      return {Behaviour::Verdict::Differs, found.example, found.before, found.after};
    case prove::Equivalence::Kind::Unknown: break;
  }
  return {.verdict = Behaviour::Verdict::Unknown, .reason = found.reason};
}

}  // namespace condor_policy::diff
