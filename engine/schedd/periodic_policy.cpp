#include "engine/schedd/periodic_policy.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/schedd/job_state.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/next_change.h"

namespace condor_policy::schedd {
namespace {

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

bool isPlainlyFalse(const classad::Expr& test) {
  return !test || (test.kind() == classad::Kind::Literal && !test.literal().isTrue());
}

}  // namespace

classad::Expr periodicTest(const classad::Expr& policy) {
  using classad::Expr;
  const auto compared = [&policy](classad::Op op, std::int64_t bound) {
    return Expr::binary(op, Expr::parentheses(policy), Expr::literal(classad::Value::integer(bound)));
  };
  // Most are a comparison or made of them, and so never a number.
  const classad::Op top = classad::stripParentheses(policy).op();
  if (top == classad::Op::And || top == classad::Op::Or || top == classad::Op::Greater ||
      top == classad::Op::Equal)
    return policy;
  return Expr::binary(classad::Op::Or, compared(classad::Op::GreaterEqual, 1),
                      compared(classad::Op::LessEqual, -1));
}

const std::vector<OwnLimit>& ownLimits() {
  using classad::parseBuiltIn;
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

void PeriodicPolicy::PeriodicTests::add(classad::Expr test, PeriodicDecision decision,
                                        classad::Expr subcode) {
  tests.push_back(std::move(test));
  decisions.push_back(decision);
  subcodes.push_back(std::move(subcode));
}

void PeriodicPolicy::PeriodicTests::addAll(const PeriodicTests& more) {
  for (std::size_t at = 0; at < more.tests.size(); ++at)
    add(more.tests[at], more.decisions[at], more.subcodes[at]);
}

// The job's own test, then the system's named ones, then the one with no name.
PeriodicPolicy::PeriodicTests PeriodicPolicy::testsFor(const pool::Daemon& schedd, PeriodicAction action) {
  const std::string word = action == PeriodicAction::Hold      ? "Hold"
                           : action == PeriodicAction::Release ? "Release"
                                                               : "Remove";
  PeriodicTests found;
  found.add(classad::Expr::attribute("Periodic" + word), {action, false, kHeldByOwnPolicy},
            classad::Expr::attribute(cat("Periodic", word, "SubCode")));
  const std::string family = "SYSTEM_PERIODIC_" + toUpper(word);
  std::vector<std::string> knobs;
  for (const std::string& name : schedd.knob(family + "_NAMES").list()) {
    if (!equalsIgnoreCase(name, "NAMES")) knobs.push_back(cat(family, '_', name));
  }
  knobs.push_back(family);
  for (const std::string& knob : knobs) {
    if (const classad::Expr& test = schedd.knob(knob).expr(); !isPlainlyFalse(test))
      found.add(test, {action, true, kHeldBySystemPolicy}, schedd.knob(knob + "_SUBCODE").expr());
  }
  return found;
}

// SYSTEM_PERIODIC_VACATE is left out, since HTCondor reads it but never acts on it.
PeriodicPolicy::PeriodicPolicy(const pool::Daemon& schedd) {
  using classad::parseBuiltIn;
  for (const OwnLimit& limit : ownLimits()) {
    // These two take their turn with the system's.
    if (limit.attribute == "PeriodicHold" || limit.attribute == "PeriodicRemove") continue;
    const classad::Expr hasIt = parseBuiltIn(cat("unparse(", limit.attribute, ") != \"\""));
    running_.add(
        limit.needsAttribute ? classad::Expr::binary(classad::Op::And, hasIt, limit.test) : limit.test,
        limit.decision);
    if (limit.decision.action != PeriodicAction::Remove) continue;
    for (PeriodicTests* state : {&idle_, &held_}) state->add(limit.test, limit.decision);
  }

  const PeriodicTests holds = testsFor(schedd, PeriodicAction::Hold);
  const PeriodicTests removals = testsFor(schedd, PeriodicAction::Remove);
  PeriodicTests releases = testsFor(schedd, PeriodicAction::Release);
  hasSystemTests_ = holds.tests.size() > 1 || removals.tests.size() > 1 || releases.tests.size() > 1;
  if (const std::int64_t most = schedd.knob("SYSTEM_MAX_RELEASES").integer().value_or(-1); most >= 0) {
    for (classad::Expr& test : releases.tests)
      test = classad::Expr::binary(classad::Op::And, parseBuiltIn(cat("NumHolds < ", most)), test);
  }
  for (PeriodicTests* state : {&idle_, &running_, &held_}) {
    state->addAll(state == &held_ ? releases : holds);
    state->addAll(removals);
  }
}

const PeriodicPolicy::PeriodicTests& PeriodicPolicy::testsOf(const classad::Ad& job) const {
  const std::int64_t status = startd::integerIn(job, "JobStatus").value_or(kIdleJob);
  return status == kIdleJob ? idle_ : status == kHeldJob ? held_ : running_;
}

bool PeriodicPolicy::mayAct(const classad::Ad& job) const {
  return hasSystemTests_ || std::any_of(kOwnPolicy.begin(), kOwnPolicy.end(), [&job](classad::Name name) {
           return !isPlainlyFalse(job.find(name));
         });
}

std::optional<PeriodicDecision> PeriodicPolicy::decide(const classad::Ad& job,
                                                       const classad::Context& context) const {
  const PeriodicTests& state = testsOf(job);
  for (std::size_t at = 0; at < state.tests.size(); ++at) {
    // The schedd cuts the value to a whole number, so 0.5 is false.
    if (classad::evaluate(state.tests[at], job, nullptr, context).toInteger().value_or(0) == 0) continue;
    PeriodicDecision decision = state.decisions[at];
    if (const classad::Expr& subcode = state.subcodes[at])
      decision.subcode =
          static_cast<int>(classad::evaluate(subcode, job, nullptr, context).toInteger().value_or(0));
    return decision;
  }
  return std::nullopt;
}

std::optional<std::int64_t> PeriodicPolicy::nextChange(const classad::Ad& job,
                                                       const classad::Context& context,
                                                       std::int64_t horizon) const {
  return startd::nextChange({testsOf(job).tests, job}, context, horizon);
}

}  // namespace condor_policy::schedd
