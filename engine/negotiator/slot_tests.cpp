#include "engine/negotiator/slot_tests.h"

#include <array>
#include <limits>
#include <utility>
#include <vector>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/source/text.h"
#include "engine/startd/ad_values.h"

namespace condor_policy::negotiator {
namespace {

using classad::Expr;
using classad::Op;
using classad::parseBuiltIn;

constexpr std::size_t kMostTermsShared = 16;

Expr constant(bool value) { return Expr::literal(classad::Value::boolean(value)); }
Expr negation(Expr test) { return Expr::unary(Op::Not, std::move(test)); }
Expr allOf(const std::vector<Expr>& tests) { return classad::chain(Op::And, tests); }

// The preemption tests want a boolean, so 1 does not pass.
Expr isExactlyTrue(Expr expr) { return Expr::binary(Op::Is, std::move(expr), constant(true)); }
Expr isExactlyTrue(std::string_view text) { return isExactlyTrue(parseBuiltIn(text)); }
// Requirements and constraints take any number but zero for true.
Expr countsAsTrue(Expr expr) { return isExactlyTrue(allOf({std::move(expr), constant(true)})); }
Expr countsAsTrue(std::string_view text) { return countsAsTrue(parseBuiltIn(text)); }

// The first of these that is a string. A claim that is waiting for the running job to retire stands in for
// the running one.
constexpr std::array<classad::Name, 4> kHolderNames = {"PreemptingAccountingGroup", "PreemptingUser",
                                                       "AccountingGroup", "RemoteUser"};

Expr holderExpression() {
  Expr holder;
  for (auto name = kHolderNames.rbegin(); name != kHolderNames.rend(); ++name) {
    const Expr attribute = Expr::attribute(name->text(), classad::Scope::My);
    holder = holder ? Expr::conditional(Expr::call("isString", {attribute}), attribute, holder) : attribute;
  }
  return holder;
}

void addOfferTests(const Policy& policy, SlotTests& tests) {
  tests.inPool = tests.standsAlone = tests.preemptible = tests.retired = constant(true);
  if (policy.slotConstraint) tests.inPool = countsAsTrue(policy.slotConstraint);
  if (policy.pslotPreemption)
    tests.standsAlone = negation(countsAsTrue("MY.DynamicSlot && MY.PslotRollupInformation"));
  if (!policy.considerPreemption) {
    tests.preemptible = parseBuiltIn(
        R"(MY.State =!= "Claimed" && MY.State =!= "Preempting" || MY.PartitionableSlot =?= true)");
  } else if (!policy.earlyPreemption) {
    tests.retired = negation(isExactlyTrue("MY.RetirementTimeRemaining >= 1"));
  }
}

void addPreemptionTests(const Policy& policy, SlotTests& tests) {
  const Expr holder = holderExpression();
  const Expr hasName = Expr::binary(Op::NotEqual, holder, Expr::literal(classad::Value::string("")));
  tests.claimed = policy.considerPreemption ? isExactlyTrue(hasName) : constant(false);
  tests.rankPrefers = isExactlyTrue("MY.Rank > MY.CurrentRank");
  tests.rankAllows = isExactlyTrue("MY.Rank >= MY.CurrentRank");
  tests.rival =
      policy.comparesPriorities()
          ? isExactlyTrue("MY.RemoteUserPrio >= TARGET.SubmitterUserPrio + 0.5")
          : Expr::binary(Op::IsNot, holder, Expr::attribute(kSubmitterAttribute, classad::Scope::Target));
  const Expr& requirements = policy.preemptionRequirements;
  tests.preemptionRequirements = requirements ? isExactlyTrue(requirements) : constant(true);
  const std::vector<Expr> terms =
      requirements ? classad::flatten(requirements, Op::And) : std::vector<Expr>();
  if (terms.size() > 1 && terms.size() <= kMostTermsShared) {
    for (const Expr& term : terms) tests.preemptionTerms.push_back(countsAsTrue(term));
  }
}

void addCombinedTests(SlotTests& tests) {
  const Expr matches = allOf({tests.inPool, tests.standsAlone, tests.preemptible, tests.retired,
                              tests.jobAccepts, tests.slotAccepts});
  tests.idleMatch = allOf({matches, negation(tests.claimed)});
  tests.rankPreemption = allOf({matches, tests.claimed, tests.rankPrefers});
  tests.priorityPreemption = allOf({matches, tests.claimed, negation(tests.rankPrefers), tests.rival,
                                    tests.preemptionRequirements, tests.rankAllows});
}

NamedKey knobKey(std::string_view name, const Expr& knob) {
  return {name, knob ? knob : Expr::literal({}), std::numeric_limits<double>::lowest(), true};
}

}  // namespace

std::string holderOf(const classad::Ad& slot) {
  for (const classad::Name name : kHolderNames) {
    const classad::Value value = startd::valueIn(slot, name);
    if (value.isUnknown()) break;
    if (value.type() == classad::Type::String) return std::string(value.asString());
  }
  return {};
}

std::string_view kindName(MatchKind kind) {
  switch (kind) {
    case MatchKind::PriorityPreemption: return "priority-preemption";
    case MatchKind::RankPreemption: return "rank-preemption";
    case MatchKind::Idle: break;
  }
  return "idle";
}

SlotTests slotTests(const Policy& policy) {
  SlotTests tests;
  addOfferTests(policy, tests);
  tests.jobAccepts = countsAsTrue("TARGET.Requirements");
  tests.slotAccepts = countsAsTrue("MY.Requirements");
  addPreemptionTests(policy, tests);
  addCombinedTests(tests);
  tests.keys = {knobKey("NEGOTIATOR_PRE_JOB_RANK", policy.preJobRank),
                NamedKey{"the job's Rank", parseBuiltIn("TARGET.Rank")},
                knobKey("NEGOTIATOR_POST_JOB_RANK", policy.postJobRank), NamedKey{"the kind of match"},
                knobKey("PREEMPTION_RANK", policy.preemptionRank)};
  return tests;
}

}  // namespace condor_policy::negotiator
