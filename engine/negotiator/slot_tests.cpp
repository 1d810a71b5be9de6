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
  tests.inPool = {"NEGOTIATOR_SLOT_CONSTRAINT",
                  policy.slotConstraint ? countsAsTrue(policy.slotConstraint) : constant(true)};
  tests.standsAlone = {"ALLOW_PSLOT_PREEMPTION",
                       policy.pslotPreemption
                           ? negation(countsAsTrue("MY.DynamicSlot && MY.PslotRollupInformation"))
                           : constant(true)};
  tests.preemptible = {"NEGOTIATOR_CONSIDER_PREEMPTION",
                       policy.considerPreemption
                           ? constant(true)
                           : parseBuiltIn(R"(MY.State =!= "Claimed" && MY.State =!= "Preempting")"
                                          " || MY.PartitionableSlot =?= true")};
  const bool waitsForRetirement = policy.considerPreemption && !policy.earlyPreemption;
  tests.retired = {"retirement", waitsForRetirement
                                     ? negation(isExactlyTrue("MY.RetirementTimeRemaining >= 1"))
                                     : constant(true)};
}

void addPreemptionTests(const Policy& policy, SlotTests& tests) {
  tests.holder = holderExpression();
  const Expr hasName = Expr::binary(Op::NotEqual, tests.holder, Expr::literal(classad::Value::string("")));
  tests.claimed = {"claimed", policy.considerPreemption ? isExactlyTrue(hasName) : constant(false)};
  tests.rankPrefers = {"RANK prefers the job", isExactlyTrue("MY.Rank > MY.CurrentRank")};
  if (policy.comparesPriorities()) {
    tests.rival = {"better priority", isExactlyTrue("MY.RemoteUserPrio >= TARGET.SubmitterUserPrio + 0.5")};
  } else {
    tests.rival = {
        "another submitter",
        Expr::binary(Op::IsNot, tests.holder, Expr::attribute(kSubmitterAttribute, classad::Scope::Target))};
  }
  tests.preemptionRequirements = {
      "PREEMPTION_REQUIREMENTS",
      policy.preemptionRequirements ? isExactlyTrue(policy.preemptionRequirements) : constant(true)};
  const std::vector<Expr> terms = policy.preemptionRequirements
                                      ? classad::flatten(policy.preemptionRequirements, Op::And)
                                      : std::vector<Expr>();
  if (terms.size() > 1 && terms.size() <= kMostTermsShared) {
    for (const Expr& term : terms) tests.preemptionTerms.push_back(countsAsTrue(term));
  }
  tests.rankAllows = {"RANK allows the job", isExactlyTrue("MY.Rank >= MY.CurrentRank")};
}

void addCombinedTests(SlotTests& tests) {
  const Expr matches = allOf({tests.inPool.expr, tests.standsAlone.expr, tests.preemptible.expr,
                              tests.retired.expr, tests.jobAccepts.expr, tests.slotAccepts.expr});
  tests.idleMatch = {kindName(MatchKind::Idle), allOf({matches, negation(tests.claimed.expr)})};
  tests.rankPreemption = {kindName(MatchKind::RankPreemption),
                          allOf({matches, tests.claimed.expr, tests.rankPrefers.expr})};
  tests.priorityPreemption = {
      kindName(MatchKind::PriorityPreemption),
      allOf({matches, tests.claimed.expr, negation(tests.rankPrefers.expr), tests.rival.expr,
             tests.preemptionRequirements.expr, tests.rankAllows.expr})};
}

NamedKey knobKey(std::string_view name, const Expr& knob) {
  return {name, knob ? knob : Expr::literal({}), std::numeric_limits<double>::lowest(), true};
}

Expr kindExpression(const SlotTests& tests) {
  const auto number = [](MatchKind kind) {
    return Expr::literal(classad::Value::integer(static_cast<int>(kind)));
  };
  return Expr::conditional(tests.claimed.expr,
                           Expr::conditional(tests.rankPrefers.expr, number(MatchKind::RankPreemption),
                                             number(MatchKind::PriorityPreemption)),
                           number(MatchKind::Idle));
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
  tests.jobAccepts = {"the job's Requirements", countsAsTrue("TARGET.Requirements")};
  tests.slotAccepts = {"the slot's Requirements", countsAsTrue("MY.Requirements")};
  addPreemptionTests(policy, tests);
  addCombinedTests(tests);
  tests.keys = {knobKey("NEGOTIATOR_PRE_JOB_RANK", policy.preJobRank),
                NamedKey{"the job's Rank", parseBuiltIn("TARGET.Rank")},
                knobKey("NEGOTIATOR_POST_JOB_RANK", policy.postJobRank),
                NamedKey{"the kind of match", kindExpression(tests)},
                knobKey("PREEMPTION_RANK", policy.preemptionRank)};
  return tests;
}

}  // namespace condor_policy::negotiator
