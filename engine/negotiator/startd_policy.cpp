#include "engine/negotiator/startd_policy.h"

#include <algorithm>
#include <limits>
#include <string_view>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"
#include "engine/source/text.h"

namespace condor_policy::negotiator {
namespace {

constexpr std::string_view kVanilla = "_VANILLA";

// The texts below name each knob as MY.KNOB.
std::string holds(std::string_view knob) { return cat("((MY.", knob, " && true) =?= true)"); }

std::string vanillaApplies(std::string_view knob) {
  return cat("(TARGET.JobUniverse =?= 5 && isBoolean(MY.", knob, kVanilla, " && true))");
}

std::string holdsForJob(std::string_view knob) {
  return cat('(', vanillaApplies(knob), " ? ", holds(cat(knob, kVanilla)), " : ", holds(knob), ')');
}

std::string secondsOr(std::string_view attribute, std::string_view fallback) {
  return cat("(isBoolean(", attribute, " < 0) ? int(", attribute, ") : ", fallback, ')');
}

classad::Expr withKnobs(std::string_view text, const StartdPolicy& policy) {
  return classad::rewrite(classad::parseBuiltIn(text), [&policy](const classad::Expr& node) {
    const bool isKnob = node.kind() == classad::Kind::Attribute && node.scope() == classad::Scope::My;
    return isKnob ? policy.knobs.find(node.key()) : classad::Expr();
  });
}

// One slot and job under the startd's eye.
class Poll {
 public:
  Poll(const StartdPolicy& policy, const classad::Ad& slot, classad::Ad job, const classad::Context& context)
      : job_(std::move(job)), context_(context) {
    classad::AdBuilder builder(slot);
    for (const std::string_view name : policy.knobs.names()) {
      if (!slot.has(name)) builder.set(name, policy.knobs.find(name));
    }
    slot_ = builder.build();
  }

  static const StartdTests& tests() {
    static const StartdTests kReadingTheSlot = startdTests({});
    return kReadingTheSlot;
  }
  const classad::Ad& slot() const { return slot_; }
  classad::Value valueOf(const classad::Expr& expr) const {
    return classad::evaluate(expr, slot_, &job_, context_);
  }

  std::string formOf(const NamedTest& test) const {
    const bool vanilla = valueOf(classad::parseBuiltIn(vanillaApplies(test.name))).isTrue();
    return cat(test.name, vanilla ? kVanilla : "");
  }

  std::optional<std::int64_t> seconds(const classad::Expr& expr) const {
    const std::optional<std::int64_t> value = valueOf(expr).toInteger();
    if (!value) return std::nullopt;
    return std::clamp<std::int64_t>(*value, 0, std::numeric_limits<std::int32_t>::max());
  }

  std::optional<std::int64_t> retirementLeft() const {
    const std::optional<std::int64_t> promised = seconds(tests().retirementTime);
    if (!promised) return std::nullopt;
    return *promised -
           std::clamp<std::int64_t>(integerIn(slot_, "TotalJobRunTime").value_or(0), 0, *promised);
  }

  EvictionTimes times(std::optional<std::int64_t> retirement) const {
    const std::optional<std::int64_t> offered = seconds(tests().machineVacateTime);
    const std::optional<std::int64_t> wanted = seconds(tests().jobVacateTime);
    const classad::Value vacates = valueOf(tests().wantVacate.expr);
    const classad::Value kills = valueOf(tests().kill.expr);
    if (!retirement || !offered || !wanted || vacates.isUnknown() || kills.isUnknown())
      return {.cannotTell = true};

    EvictionTimes result;
    result.retirementLeft =
        std::clamp<std::int64_t>(*retirement, 0, std::numeric_limits<std::int32_t>::max());
    // Vacating is meant to end when retirement does. What the job wants beyond the machine's offer, it gets
    // only out of its retirement.
    result.signalAfter = std::max<std::int64_t>(0, result.retirementLeft - *wanted);
    const std::int64_t toVacate = std::min(*wanted, std::max(*offered, result.retirementLeft));
    result.graceful = vacates.isTrue() && !kills.isTrue() && toVacate > 0;
    result.killAfter = result.signalAfter + (result.graceful ? toVacate : 0);
    return result;
  }

 private:
  classad::Ad slot_;
  classad::Ad job_;
  classad::Context context_;
};

}  // namespace

StartdPolicy readStartdPolicy(const pool::Daemon& startd) {
  classad::AdBuilder knobs;
  const auto add = [&](const std::string& name) {
    const pool::Knob& knob = startd.knob(name);
    knobs.set(name, knob.isSet() ? knob.expr() : classad::Expr::literal({}));
  };
  for (const char* name : {"WANT_SUSPEND", "SUSPEND", "CONTINUE", "PREEMPT", "KILL", "WANT_VACATE"}) {
    add(name);
    add(cat(name, kVanilla));
  }
  for (const char* name : {"WANT_HOLD", "MaxJobRetirementTime", "MachineMaxVacateTime"}) add(name);
  return {knobs.build()};
}

StartdTests startdTests(const StartdPolicy& policy) {
  const auto named = [&policy](std::string_view knob) {
    return NamedTest{knob, withKnobs(holdsForJob(knob), policy)};
  };
  StartdTests tests;
  tests.wantSuspend = named("WANT_SUSPEND");
  tests.suspend = named("SUSPEND");
  tests.resume = named("CONTINUE");
  tests.preempt = named("PREEMPT");
  tests.wantHold = {"WANT_HOLD", withKnobs(holds("WANT_HOLD"), policy)};
  tests.wantVacate = named("WANT_VACATE");
  tests.kill = named("KILL");
  tests.suspendsBusyJob = {"SUSPEND",
                           classad::chain(classad::Op::And, {tests.wantSuspend.expr, tests.suspend.expr})};
  tests.evictsBusyJob = {
      "PREEMPT",
      classad::chain(classad::Op::And,
                     {classad::Expr::unary(classad::Op::Not, tests.wantSuspend.expr), tests.preempt.expr})};

  const std::string offered = secondsOr("MY.MaxJobRetirementTime", "0");
  const std::string retirement = cat("((TARGET.MaxJobRetirementTime < ", offered,
                                     ") =?= true ? int(TARGET.MaxJobRetirementTime) : ", offered, ')');
  const std::string machineVacate = secondsOr("MY.MachineMaxVacateTime", "0");
  const std::string jobVacate =
      secondsOr("TARGET.JobMaxVacateTime", secondsOr("TARGET.KillSigTimeout", machineVacate));
  tests.retirementTime = withKnobs(retirement, policy);
  tests.machineVacateTime = withKnobs(machineVacate, policy);
  tests.jobVacateTime = withKnobs(jobVacate, policy);
  tests.protectedTime =
      withKnobs(cat(retirement, " > ", jobVacate, " ? ", retirement, " - ", jobVacate, " : 0"), policy);
  return tests;
}

EvictionTimes evictionTimes(const StartdPolicy& policy, const classad::Ad& slot, const classad::Ad& job,
                            const classad::Context& context) {
  const Poll poll(policy, slot, job, context);
  const std::optional<std::int64_t> published = integerIn(slot, "RetirementTimeRemaining");
  return poll.times(published ? published : poll.retirementLeft());
}

std::optional<std::int64_t> retirementLeft(const classad::Ad& slot, const classad::Ad& job,
                                           const classad::Context& context) {
  return Poll({}, slot, job, context).retirementLeft();
}

StartdVerdict pollStartd(const StartdPolicy& policy, const classad::Ad& slot, const classad::Ad& job,
                         const classad::Context& context) {
  const Poll poll(policy, slot, job, context);
  const StartdTests& tests = Poll::tests();
  const auto decide = [&poll](const NamedTest& test, StartdAction action) {
    const classad::Value value = poll.valueOf(test.expr);
    if (value.isFalse()) action = StartdAction::None;
    if (value.isUnknown()) action = StartdAction::CannotTell;
    return StartdVerdict{action, poll.formOf(test), {}, poll.slot()};
  };

  const bool isSuspended = stringIn(slot, "Activity") == "Suspended";
  if (!isSuspended) {
    StartdVerdict prefersToSuspend = decide(tests.wantSuspend, StartdAction::Suspend);
    if (prefersToSuspend.action == StartdAction::Suspend) return decide(tests.suspend, StartdAction::Suspend);
    const bool mayAct =
        !poll.valueOf(tests.suspend.expr).isFalse() || !poll.valueOf(tests.preempt.expr).isFalse();
    if (prefersToSuspend.action == StartdAction::CannotTell && mayAct) return prefersToSuspend;
  }

  StartdVerdict verdict = decide(tests.preempt, StartdAction::Evict);
  if (verdict.action == StartdAction::None && isSuspended) return decide(tests.resume, StartdAction::Resume);
  if (verdict.action != StartdAction::Evict) return verdict;

  const classad::Value hold = poll.valueOf(tests.wantHold.expr);
  if (hold.isUnknown()) return {StartdAction::CannotTell, "WANT_HOLD", {}, poll.slot()};
  if (hold.isTrue()) verdict.action = StartdAction::Hold;
  verdict.times = poll.times(poll.retirementLeft());
  return verdict;
}

}  // namespace condor_policy::negotiator
