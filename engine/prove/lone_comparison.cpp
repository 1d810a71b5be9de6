#include "engine/prove/lone_comparison.h"

#include <algorithm>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"
#include "engine/prove/scenario.h"
#include "engine/schedd/failed_term.h"
#include "engine/schedd/gates.h"
#include "engine/source/text.h"

namespace condor_policy::prove {
namespace {

using facts::AdRole;
using facts::PolicyExpression;

// Each of the first gives way to the second when it is empty.
constexpr std::pair<std::string_view, std::string_view> kGeneralForms[] = {
    {"NEGOTIATOR_SLOT_POOLSIZE_CONSTRAINT", "GROUP_DYNAMIC_MACH_CONSTRAINT"},
    {"APPEND_REQ_*", "APPEND_REQUIREMENTS"},
    {"APPEND_RANK_*", "APPEND_RANK"},
    {"DEFAULT_RANK_*", "DEFAULT_RANK"}};

// condor_submit leaves out its own test of a slot's attribute, or of any resource that a job requests, if the
// Requirements name it. The result is one that only one of two additions to them names, or "".
std::string submitTestNamedByOne(const classad::Expr& one, const classad::Expr& other) {
  for (const auto& [first, second] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    const NameSet inSecond = namesIn(*second);
    for (const classad::Expr& name : classad::references(*first)) {
      if (name.scope() != classad::Scope::My && !inSecond.contains(name.name()))
        return std::string(name.name());
    }
  }
  return "";
}

classad::Expr treeOf(const pool::Knob& knob, const PolicyExpression& policy) {
  if (!knob.isSet()) return classad::parseBuiltIn(policy.whenEmpty.empty() ? "undefined" : policy.whenEmpty);
  if (policy.name.starts_with("SUBMIT_REQUIREMENT_"))
    return schedd::withPlainScopes(knob.expr(), "SCHEDD", "JOB");
  if (policy.name != "DEFRAG_WHOLE_MACHINE_EXPR") return knob.expr();
  const auto parsed = classad::parse(knob.text() + " && PartitionableSlot && Offline =!= true");
  return parsed ? *parsed : knob.expr();
}

// An ad of a kind that the solver does not know has whatever the expressions may read in it.
solve::Subject subjectFor(AdRole role, const pool::Daemon& daemon, const classad::Expr& both) {
  if (role == AdRole::Job) return solve::anyJob();
  if (role == AdRole::Slot) return solve::anySlot(classad::Ad::fromText("Rank = 0.0"));
  solve::Subject other = solve::thisSlot({});
  other.name = role == AdRole::Schedd      ? "schedd"
               : role == AdRole::Submitter ? "submitter"
               : role == AdRole::Group     ? "group"
                                           : "daemon";
  for (const classad::Expr& name : classad::references(both)) {
    const std::optional<facts::Attribute> known = facts::findAttribute(name.name(), daemon.version());
    const bool isInScheddsAd =
        known ? !known->isOn(facts::Carrier::Job) || known->isOn(facts::Carrier::Schedd)
              : daemon.knob(name.name()).isSet() || daemon.knob("SCHEDD_CRON_JOBLIST").isSet();
    if (role != AdRole::Schedd || isInScheddsAd) other.free.emplace_back(name.name());
  }
  return other;
}

const pool::Knob* readerOfHoldReason(const pool::Daemon& schedd) {
  for (const std::string& assigned : schedd.config().assignedNames()) {
    const pool::Knob& knob = schedd.knob(assigned);
    if (!facts::isListedIn("*SYSTEM_PERIODIC_RELEASE* *SYSTEM_PERIODIC_REMOVE*", assigned) ||
        assigned.ends_with("_REASON") || !knob.expr())
      continue;
    const NameSet read = namesIn(knob.expr());
    if (read.contains("HoldReason") || read.contains("LastHoldReason")) return &knob;
  }
  return nullptr;
}

// A transform that pastes the text of what the knob gives a job, and so with no brackets round it.
const pool::Knob* pasterOf(std::string_view knob, const pool::Daemon& schedd) {
  constexpr std::string_view kDefaults = "JOB_DEFAULT_";
  std::string_view attribute;
  if (startsWithIgnoreCase(knob, kDefaults)) attribute = knob.substr(kDefaults.size());
  if (facts::isListedIn("DEFAULT_RANK* APPEND_RANK*", knob)) attribute = "Rank";
  if (attribute.empty()) return nullptr;
  for (const std::string& assigned : schedd.config().assignedNames()) {
    if (containsIgnoreCase(schedd.config().raw(assigned).text.str(), cat("$(MY.", attribute)))
      return &schedd.knob(assigned);
  }
  return nullptr;
}

// What newer releases test before they look at a periodic expression.
std::string_view guardOf(const PolicyExpression& policy, CondorVersion version) {
  if (version < CondorVersion{10, 0}) return "";
  if (policy.name == "SYSTEM_PERIODIC_HOLD*") return "MY.JobStatus != 3 && MY.JobStatus != 4";
  return policy.name == "SYSTEM_PERIODIC_RELEASE*" ? "MY.HoldReasonCode =!= 1" : "";
}

}  // namespace

const pool::Knob& knobInForce(const pool::Daemon& daemon, std::string_view knob,
                              const facts::PolicyName& name) {
  const pool::Knob& own = daemon.knob(knob);
  if (own.isSet()) return own;
  if (name.slotType)
    return daemon.knob(knob.substr(knob.find('_', std::string_view("SLOT_TYPE_").size()) + 1));
  for (const auto& [special, general] : kGeneralForms) {
    if (facts::isListedIn(special, knob)) return daemon.knob(general);
  }
  return own;
}

Equivalence compareAlone(std::string_view knob, const facts::PolicyName& name, const pool::Daemon& before,
                         const pool::Daemon& after, const NameSet& inSlots) {
  PolicyExpression policy = *name.expression;
  const bool isGate = policy.name == "START_VANILLA_UNIVERSE";
  if (isGate) {
    policy.my = AdRole::Job;
    policy.target = AdRole::Slot;
  }
  const pool::Knob& earlier = knobInForce(before, knob, name);
  const pool::Knob& later = knobInForce(after, knob, name);
  config::Grounds grounds;
  for (const pool::Knob* side : {&earlier, &later}) {
    if (std::string obstacle = obstacleIn(*side); !obstacle.empty()) return notSettled(obstacle);
    grounds.add(side->grounds());
  }
  const auto treeFor = [&](const pool::Daemon& side, const pool::Knob& written) {
    const classad::Expr gate = isGate ? schedd::vanillaGate(side) : classad::Expr();
    return gate ? gate : treeOf(written, policy);
  };
  const classad::Expr was = treeFor(before, earlier);
  const classad::Expr is = treeFor(after, later);
  const classad::Expr both = classad::Expr::list({was, is});
  solve::Question question{{.version = after.version()}};
  const bool hasOnlyTarget = policy.my == AdRole::None && policy.target != AdRole::None;
  question.add(hasOnlyTarget ? solve::thisJob({}) : subjectFor(policy.my, after, both));
  std::optional<solve::AdId> target;
  if (policy.target != AdRole::None) target = question.add(subjectFor(policy.target, after, both));
  if (const std::string_view guard = guardOf(policy, std::min(before.version(), after.version()));
      !guard.empty())
    question.require(modelSays(guard, 0));
  if (after.subsystem() == "SHADOW" && policy.my == AdRole::Job)
    question.require(modelSays("member(MY.JobStatus, {2, 6, 7})", 0));

  const std::optional<solve::AdId> slot = policy.my == AdRole::Slot       ? 0
                                          : policy.target == AdRole::Slot ? target
                                                                          : std::nullopt;
  // A claim gives a slot both.
  const NameSet read = namesIn(both);
  const auto isClaims = [&](const char* one) { return read.contains(one) && !inSlots.contains(one); };
  if (slot && isClaims("RemoteOwner") && isClaims("RemoteUser"))
    question.require(modelSays("isUndefined(MY.RemoteOwner) == isUndefined(MY.RemoteUser)", *slot));

  Equivalence result = Equivalence::same();
  if (!classad::sameExpression(was, is)) {
    result = compareTerms(question, policy, {was, 0, target}, {is, 0, target});
    // An ordinary slot makes the better example, but a proof must cover whatever any startd may advertise.
    if (result.isSame() && slot) {
      question.subjects[*slot].fixed = {};
      question.subjects[*slot].lacking = solve::Lacking::Anything;
      question.subjects[*slot].free.assign(inSlots.begin(), inSlots.end());
      result = compareTerms(question, policy, {was, 0, target}, {is, 0, target});
    }
  }
  if (result.isSame() && isGate && !classad::sameExpression(earlier.expr(), later.expr())) {
    solve::Question alone{question.options};
    alone.add(solve::anyJob());
    result = compareTerms(alone, policy, {schedd::vanillaGateWithNoSlot(before), 0},
                          {schedd::vanillaGateWithNoSlot(after), 0});
    if (result.differs()) result.example += ", in the test with no SLOT that comes before a job is offered";
  }
  if (!result.isSame()) return result;
  if (classad::unparse(was) != classad::unparse(is)) {
    const bool isQuoted = policy.name == "SYSTEM_PERIODIC_HOLD*" && !after.knob(cat(knob, "_REASON")).isSet();
    if (const pool::Knob* reader = isQuoted ? readerOfHoldReason(after) : nullptr)
      return notSettled(reader->name(), " reads the HoldReason, which quotes this expression");
    if (const pool::Knob* paster = pasterOf(knob, after))
      return notSettled(paster->name(), " pastes the text of this expression into another");
  }
  if (policy.name == "APPEND_REQ*") {
    if (const std::string tested = submitTestNamedByOne(was, is); !tested.empty())
      return notSettled("only one side names ", tested,
                        ", which may make condor_submit drop its own test of it");
  }
  if (policy.name == "PREEMPTION_REQUIREMENTS" && earlier.isSet() != later.isSet() &&
      after.knob("ALLOW_PSLOT_PREEMPTION").boolean() != false) {
    const auto merges = [](const pool::Knob& side) { return side.isSet() ? "true" : "false"; };
    return {Sameness::Differs, "a job that needs several dynamic slots, which an empty value never frees",
            merges(earlier), merges(later)};
  }
  return restingOn(grounds, result);
}

}  // namespace condor_policy::prove
