#include "engine/startd/policy.h"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

#include "engine/classad/parser.h"
#include "engine/source/text.h"
#include "engine/startd/ad_values.h"

namespace condor_policy::startd {
namespace {

struct UniverseForm {
  std::string_view suffix;
  int universe;
};

constexpr UniverseForm kUniverseForms[] = {{"_VANILLA", 5}, {"_VM", 13}};

// The names of each, from the lightest.
constexpr std::array<std::string_view, 5> kSleepStates = {
    R"("S1", "1", "standby", "sleep")", R"("S2", "2")", R"("S3", "3", "ram", "mem", "suspend")",
    R"("S4", "4", "disk", "hibernate")", R"("S5", "5", "shutdown", "off")"};

std::string isTrueText(std::string_view value) { return cat("((", value, " && true) =?= true)"); }

std::string formApplies(std::string_view knob, const UniverseForm& form) {
  return cat("(TARGET.JobUniverse =?= ", form.universe, " && isBoolean(MY.", knob, form.suffix, " && true))");
}

// `take` makes a result of the attribute that applies.
template <typename Take>
std::string forUniverse(std::string_view knob, Take take) {
  std::string text;
  for (const UniverseForm& form : kUniverseForms)
    text += cat(formApplies(knob, form), " ? ", take(cat("MY.", knob, form.suffix)), " : ");
  return cat('(', text, take(cat("MY.", knob)), ')');
}

std::string holdsForJob(std::string_view knob) { return forUniverse(knob, isTrueText); }

std::string secondsOr(std::string_view attribute, std::string_view fallback) {
  return cat("(isBoolean(", attribute, " < 0) ? int(", attribute, ") : ", fallback, ')');
}

// The startd reads a retirement time into a C int.
std::string seconds32Or(std::string_view attribute, std::string_view fallback) {
  const std::string whole = cat("int(", attribute, ')');
  return cat("(isBoolean(", attribute, " < 0) ? (", whole, " < 2147483648 && ", whole, " >= -2147483648 ? ",
             whole, " : (", whole, " % 4294967296 + 6442450944) % 4294967296 - 2147483648) : ", fallback,
             ')');
}

PolicyTests makePolicyTests() {
  const auto parsed = [](const auto&... parts) { return classad::parseBuiltIn(cat(parts...)); };
  const std::string wantSuspend = holdsForJob("WANT_SUSPEND");
  const std::string preempt = holdsForJob("PREEMPT");
  const std::string offer = seconds32Or("MY.MaxJobRetirementTime", "0");
  const std::string wanted = seconds32Or("TARGET.MaxJobRetirementTime", "2147483647");
  // An unknown wish of the job's cannot add to an offer of nothing.
  const std::string retirement =
      cat('(', offer, " <= 0 ? 0 : ", wanted, " < ", offer, " ? ", wanted, " : ", offer, ')');
  const std::string age = "(MY.TotalJobRunTime > 0 =?= true ? MY.TotalJobRunTime : 0)";
  const std::string machineVacate =
      secondsOr(cat("MY.", kPledgedVacateTime), secondsOr("MY.MachineMaxVacateTime", "0"));
  const std::string jobVacate =
      secondsOr("TARGET.JobMaxVacateTime", secondsOr("TARGET.KillSigTimeout", machineVacate));
  return {
      .accepts = parsed(isTrueText("MY.Requirements")),
      .isOwner = parsed(isTrueText("MY.IsOwner")),
      .wantSuspend = parsed(wantSuspend),
      .suspend = parsed(holdsForJob("SUSPEND")),
      .resume = parsed(holdsForJob("CONTINUE")),
      .preempt = parsed(preempt),
      .wantHold = parsed(isTrueText("MY.WANT_HOLD")),
      .wantVacate = parsed(holdsForJob("WANT_VACATE")),
      .kill = parsed(holdsForJob("KILL")),
      .hibernates =
          parsed("isString(MY.HIBERNATE) && member(MY.HIBERNATE, {", join(kSleepStates, ", "), "}) =?= true"),
      .suspendsBusyJob = parsed(wantSuspend, " && ", holdsForJob("SUSPEND")),
      .evictsBusyJob = parsed('!', wantSuspend, " && ", preempt),
      .evictsJob = parsed(R"((MY.Activity =?= "Suspended" || !)", wantSuspend, ") && ", preempt),
      .retirementOffer = parsed(offer),
      .retirementTime = parsed(retirement),
      .retirementLeft = parsed(retirement, " > ", age, " ? ", retirement, " - ", age, " : 0"),
      .machineVacateTime = parsed(machineVacate),
      .jobVacateTime = parsed(jobVacate),
      .retirementIsOver = parsed(retirement, " <= ", age, " || ", retirement, " - ", age, " <= ", jobVacate)};
}

// One slot and job, as the startd looks at them.
struct Poll {
  const classad::Ad& slot;
  const classad::Ad& job;
  const classad::Context& context;

  classad::Value valueOf(const classad::Expr& expr) const {
    return classad::evaluate(expr, slot, &job, context);
  }

  std::string formOf(std::string_view knob) const {
    for (const UniverseForm& form : kUniverseForms) {
      if (slot.has(cat(knob, form.suffix)) &&
          valueOf(classad::parseBuiltIn(formApplies(knob, form))).isTrue())
        return cat(knob, form.suffix);
    }
    return std::string(knob);
  }

  static std::optional<std::int64_t> asSeconds(std::optional<std::int64_t> value) {
    if (!value) return std::nullopt;
    return std::clamp<std::int64_t>(*value, 0, INT32_MAX);
  }

  std::optional<std::int64_t> seconds(const classad::Expr& expr) const {
    return asSeconds(valueOf(expr).toInteger());
  }

  EvictionTimes times(std::optional<std::int64_t> retirement) const {
    const PolicyTests& tests = policyTests();
    const std::optional<std::int64_t> offered = seconds(tests.machineVacateTime);
    const std::optional<std::int64_t> wanted = seconds(tests.jobVacateTime);
    const classad::Value vacates = valueOf(tests.wantVacate);
    const classad::Value kills = valueOf(tests.kill);
    if (!retirement || !offered || !wanted || vacates.isUnknown() || kills.isUnknown())
      return {.cannotTell = true};
    EvictionTimes result{.retirementLeft = *retirement};
    // Vacating is meant to end when retirement does. What the job wants beyond the machine's offer, it gets
    // only out of its retirement.
    result.signalAfter = std::max<std::int64_t>(0, result.retirementLeft - *wanted);
    const std::int64_t toVacate = std::min(*wanted, std::max(*offered, result.retirementLeft));
    result.graceful = vacates.isTrue() && !kills.isTrue() && toVacate > 0;
    result.killAfter = result.signalAfter + (result.graceful ? toVacate : 0);
    return result;
  }
};

}  // namespace

const PolicyTests& policyTests() {
  static const PolicyTests kTests = makePolicyTests();
  return kTests;
}

classad::Expr effectiveValue(const facts::PolicyExpression& policy) {
  const std::string own = cat("MY.", policy.attributeName());
  if (policy.use == facts::ResultUse::Seconds32) return classad::parseBuiltIn(seconds32Or(own, "0"));
  if (policy.name == "MachineMaxVacateTime") return classad::parseBuiltIn(secondsOr(own, "0"));
  // Any negative number is no limit.
  if (policy.name == "CLAIM_WORKLIFE")
    return classad::parseBuiltIn(cat(secondsOr(own, "-1"), " < 0 ? -1 : int(", own, ')'));
  if (policy.name == "HIBERNATE") {
    std::string level = cat("!isString(", own, ") ? 0 : ");
    for (std::size_t at = 0; at < kSleepStates.size(); ++at)
      level += cat("member(", own, ", {", kSleepStates[at], "}) ? ", at + 1, " : ");
    return classad::parseBuiltIn(level + '0');
  }
  return classad::parseBuiltIn(policy.hasUniverseForms ? forUniverse(policy.name, std::identity()) : own);
}

EvictionTimes evictionTimes(const classad::Ad& slot, const classad::Ad& job,
                            const classad::Context& context) {
  const Poll poll{slot, job, context};
  const std::optional<std::int64_t> published = Poll::asSeconds(integerIn(slot, "RetirementTimeRemaining"));
  return poll.times(published ? published : poll.seconds(policyTests().retirementLeft));
}

PolicyDecision decide(const classad::Ad& slot, const classad::Ad& job, const classad::Context& context) {
  const Poll poll{slot, job, context};
  const PolicyTests& tests = policyTests();
  const auto ask = [&poll](std::string_view knob, const classad::Expr& test, PolicyAction action) {
    const classad::Value value = poll.valueOf(test);
    if (value.isFalse()) action = PolicyAction::None;
    if (value.isUnknown()) action = PolicyAction::CannotTell;
    return PolicyDecision{action, poll.formOf(knob)};
  };

  const bool isSuspended = stringIn(slot, "Activity") == "Suspended";
  if (!isSuspended) {
    PolicyDecision prefersToSuspend = ask("WANT_SUSPEND", tests.wantSuspend, PolicyAction::Suspend);
    if (prefersToSuspend.action == PolicyAction::Suspend)
      return ask("SUSPEND", tests.suspend, PolicyAction::Suspend);
    const bool mayAct = !poll.valueOf(tests.suspend).isFalse() || !poll.valueOf(tests.preempt).isFalse();
    if (prefersToSuspend.action == PolicyAction::CannotTell && mayAct) return prefersToSuspend;
  }

  PolicyDecision decision = ask("PREEMPT", tests.preempt, PolicyAction::Evict);
  if (decision.action == PolicyAction::None && isSuspended)
    return ask("CONTINUE", tests.resume, PolicyAction::Resume);
  if (decision.action != PolicyAction::Evict) return decision;

  const classad::Value hold = poll.valueOf(tests.wantHold);
  if (hold.isUnknown()) return {PolicyAction::CannotTell, "WANT_HOLD"};
  if (hold.isTrue()) decision.action = PolicyAction::Hold;
  decision.times = poll.times(poll.seconds(tests.retirementLeft));
  return decision;
}

}  // namespace condor_policy::startd
