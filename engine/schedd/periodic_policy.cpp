#include "engine/schedd/periodic_policy.h"

#include <algorithm>
#include <array>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/schedd/job_state.h"
#include "engine/schedd/transform.h"
#include "engine/source/collections.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/next_change.h"

namespace condor_policy::schedd {
namespace {

using classad::Expr;
using classad::Op;
using classad::parseBuiltIn;
using PeriodicAction = PeriodicDecision::Action;

// HoldReasonCode.
constexpr int kHeldByOwnPolicy = 3;
constexpr int kHeldForUndefinedPolicy = 5;
constexpr int kHeldBySystemPolicy = 26;
constexpr int kHeldForJobDuration = 46;
constexpr int kHeldForExecuteDuration = 47;

constexpr std::array<classad::Name, 7> kOwnPolicy = {
    "PeriodicHold", "PeriodicRelease",    "PeriodicRemove",        "PeriodicVacate",
    "TimerRemove",  "AllowedJobDuration", "AllowedExecuteDuration"};

bool isPlainlyFalse(const Expr& test) {
  return !test || (test.kind() == classad::Kind::Literal && !test.literal().isTrue());
}

}  // namespace

Expr periodicTest(const Expr& policy) {
  const auto compared = [&policy](Op op, std::int64_t bound) {
    return Expr::binary(op, Expr::parentheses(policy), Expr::literal(classad::Value::integer(bound)));
  };
  // Most are a comparison or made of them, and so never a number.
  const Op top = classad::stripParentheses(policy).op();
  if (top == Op::And || top == Op::Or || top == Op::Greater || top == Op::Equal) return policy;
  // NaN is cut to the lowest integer, and so is true.
  return Expr::unary(
      Op::Not, Expr::parentheses(Expr::binary(Op::And, compared(Op::Less, 1), compared(Op::Greater, -1))));
}

std::vector<const pool::Knob*> systemPolicyKnobs(const pool::Daemon& reader, std::string_view family) {
  std::vector<const pool::Knob*> knobs;
  if (reader.version() >= kFirstWithNamedPolicies) {
    for (const std::string& name : listedNames(reader.knob(cat(family, "_NAMES"))))
      knobs.push_back(&reader.knob(cat(family, '_', name)));
  }
  knobs.push_back(&reader.knob(family));
  return knobs;
}

const std::vector<OwnLimit>& ownLimits() {
  using enum PeriodicDecision::Action;
  constexpr CondorVersion kFirstWithDurations{9, 7, 0};
  static const std::vector<OwnLimit> kLimits = {
      {"AllowedJobDuration",
       parseBuiltIn("time() - ShadowBday >= AllowedJobDuration"),
       {Hold, false, kHeldForJobDuration},
       kFirstWithDurations},
      {"AllowedExecuteDuration",
       parseBuiltIn("JobCurrentStartExecutingDate >= ShadowBday && "
                    "time() - JobCurrentStartExecutingDate > AllowedExecuteDuration"),
       {Hold, false, kHeldForExecuteDuration},
       kFirstWithDurations},
      {"PeriodicVacate", parseBuiltIn("PeriodicVacate"), {Vacate}},
      {"TimerRemove",
       parseBuiltIn("!isBoolean(TimerRemove < 0)"),
       {Hold, false, kHeldForUndefinedPolicy},
       {},
       true},
      // The date is cut to 32 bits.
      {"TimerRemove",
       parseBuiltIn("TimerRemove >= 0 && (TimerRemove < 2147483648 ? TimerRemove < time() : "
                    "int(TimerRemove) % 4294967296 < 2147483648 && int(TimerRemove) % 4294967296 < time())"),
       {Remove}},
      {"PeriodicHold", parseBuiltIn("PeriodicHold"), {Hold, false, kHeldByOwnPolicy}},
      {"PeriodicRemove", parseBuiltIn("PeriodicRemove"), {Remove}}};
  return kLimits;
}

// The job's own test, then the system's named ones, then the one with no name.
PeriodicPolicy::Checks PeriodicPolicy::checksFor(const pool::Daemon& schedd, PeriodicAction action,
                                                 const char* word) {
  const std::string own = cat("Periodic", word);
  Checks checks = {
      {Expr::attribute(own), {action, false, kHeldByOwnPolicy}, Expr::attribute(own + "SubCode")}};
  for (const pool::Knob* knob : systemPolicyKnobs(schedd, "SYSTEM_PERIODIC_" + toUpper(word))) {
    if (!isPlainlyFalse(knob->expr()))
      checks.push_back(
          {knob->expr(), {action, true, kHeldBySystemPolicy}, schedd.knob(knob->name() + "_SUBCODE").expr()});
  }
  return checks;
}

// SYSTEM_PERIODIC_VACATE is left out, since HTCondor reads it but never acts on it.
PeriodicPolicy::PeriodicPolicy(const pool::Daemon& schedd) {
  for (const OwnLimit& limit : ownLimits()) {
    // These two take their turn with the system's.
    if (limit.attribute == "PeriodicHold" || limit.attribute == "PeriodicRemove") continue;
    const Expr hasIt = parseBuiltIn(cat("unparse(", limit.attribute, ") != \"\""));
    running_.push_back(
        {limit.needsAttribute ? Expr::binary(Op::And, hasIt, limit.test) : limit.test, limit.decision});
    if (limit.decision.action != PeriodicAction::Remove) continue;
    for (Checks* state : {&idle_, &held_}) state->push_back({limit.test, limit.decision});
  }

  const Checks holds = checksFor(schedd, PeriodicAction::Hold, "Hold");
  const Checks removals = checksFor(schedd, PeriodicAction::Remove, "Remove");
  Checks releases = checksFor(schedd, PeriodicAction::Release, "Release");
  hasSystemTests_ = holds.size() > 1 || removals.size() > 1 || releases.size() > 1;
  if (const std::int64_t most = schedd.knob("SYSTEM_MAX_RELEASES").integer().value_or(-1); most >= 0) {
    for (PeriodicCheck& release : releases)
      release.test = Expr::binary(Op::And, parseBuiltIn(cat("NumHolds < ", most)), release.test);
  }
  for (Checks* state : {&idle_, &running_, &held_}) {
    addAll(*state, state == &held_ ? releases : holds);
    addAll(*state, removals);
  }
}

const PeriodicPolicy::Checks& PeriodicPolicy::checksOf(const classad::Ad& job) const {
  const std::int64_t status = startd::integerIn(job, "JobStatus").value_or(kIdleJob);
  return status == kIdleJob ? idle_ : status == kHeldJob ? held_ : running_;
}

bool PeriodicPolicy::mayAct(const classad::Ad& job) const {
  const auto isOff = [&job](classad::Name name) { return isPlainlyFalse(job.find(name)); };
  return hasSystemTests_ || !std::ranges::all_of(kOwnPolicy, isOff);
}

std::optional<PeriodicDecision> PeriodicPolicy::decide(const classad::Ad& job,
                                                       const classad::Context& context) const {
  // The schedd cuts the value to a whole number, so 0.5 is false.
  const auto wholeValueOf = [&](const Expr& expr) {
    return classad::evaluate(expr, job, nullptr, context).toInteger().value_or(0);
  };
  for (const PeriodicCheck& check : checksOf(job)) {
    if (wholeValueOf(check.test) == 0) continue;
    PeriodicDecision decision = check.decision;
    if (check.subcode) decision.subcode = static_cast<int>(wholeValueOf(check.subcode));
    return decision;
  }
  return std::nullopt;
}

std::optional<std::int64_t> PeriodicPolicy::nextChange(const classad::Ad& job,
                                                       const classad::Context& context,
                                                       std::int64_t horizon) const {
  const std::vector<Expr> tests = mapEach(checksOf(job), &PeriodicCheck::test);
  return startd::nextChange({tests, job}, context, horizon);
}

}  // namespace condor_policy::schedd
