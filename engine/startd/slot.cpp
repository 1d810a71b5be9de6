#include "engine/startd/slot.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "engine/startd/ad_values.h"
#include "engine/startd/job_start.h"
#include "engine/startd/next_change.h"
#include "engine/startd/partition.h"

namespace condor_policy::startd {
namespace {

// What is not known is given the benefit of the doubt, as is a dump that was cut down.
bool refuses(const classad::Ad& slot, const classad::Ad& job, const classad::Context& context) {
  return slot.has("Requirements") && classad::evaluate(policyTests().accepts, slot, &job, context).isFalse();
}

// One of these is behind every transition of a slot that is not retiring.
constexpr std::array<classad::Name, 4> kInterruptions = {"PREEMPT", "PREEMPT_VANILLA", "SUSPEND",
                                                         "SUSPEND_VANILLA"};

std::vector<classad::Expr> withVanillaForms(std::initializer_list<std::string_view> names) {
  std::vector<classad::Expr> tests;
  for (const std::string_view name : names) {
    tests.push_back(classad::Expr::attribute(name, classad::Scope::My));
    tests.push_back(classad::Expr::attribute(cat(name, "_VANILLA"), classad::Scope::My));
  }
  return tests;
}

}  // namespace

std::optional<std::string> Slot::objection(const classad::Ad& job, const classad::Context& context) const {
  if (valueIn(ad_, "PartitionableSlot").isTrue() || !refuses(ad_, job, context)) return std::nullopt;
  return "its Requirements are not true without the attributes that the negotiator adds";
}

std::optional<std::string> Slot::start(const classad::Ad& job, const ClaimRules& rules,
                                       const classad::Context& context) {
  const classad::Context clock = timed(context, ad_);
  const classad::Ad claimed = claimIdle(ad_, job, rules, clock);
  // Nearly every startd has the constant False.
  if (const classad::Expr isOwner = rules.configured.find("IsOwner");
      isOwner && !isOwner.literal().isFalse() &&
      classad::evaluate(policyTests().isOwner, withPolicy(rules, claimed), &job, clock).isTrue()) {
    release(rules, clock);
    return "the startd gives the claim up at once, since IS_OWNER is true";
  }
  if (refuses(claimed, asConsumed(claimed, asStarted(job, &claimed, clock), clock), clock)) {
    release(rules, clock);
    return "the startd tests START again once the slot is claimed, and it is then not true";
  }
  *this = Slot(activate(claimed, job, clock));
  setJob(job);
  if (claimed.has("MachineMaxVacateTime"))
    pledgedVacateTime_ = classad::evaluate(policyTests().machineVacateTime, claimed, &job, clock).toInteger();
  return std::nullopt;
}

Result<Slot> Slot::carve(const classad::Ad& job, const ClaimRules& rules, const classad::Context& context,
                         std::optional<int> dynamicId) {
  const classad::Context clock = timed(context, ad_);
  const Result<Carving> carving = startd::carve(ad_, job, rules, clock, dynamicId, false);
  if (!carving) return carving.error();
  if (refuses(carving->newSlot, asConsumed(carving->newSlot, carving->request, clock), clock))
    return Diagnostic{
        "the startd tests START again on the dynamic slot that it makes, and it is not true there"};
  Slot child(carving->newSlot);
  if (const std::optional<std::string> refusal = child.start(job, rules, clock)) return Diagnostic{*refusal};
  ad_ = carving->parent;
  return child;
}

std::optional<std::string> Slot::reuse(const classad::Ad& job, const ClaimRules& rules,
                                       const classad::Context& context) {
  const classad::Ad before = ad_;
  if (std::optional<std::string> refusal = start(job, rules, context)) return refusal;
  classad::AdBuilder ad(ad_);
  for (const classad::Name name : {"EnteredCurrentState", "TotalClaimRunTime", "TotalClaimSuspendTime"}) {
    if (classad::Expr value = before.find(name)) ad.set(name, std::move(value));
  }
  ad_ = ad.build();
  return std::nullopt;
}

void Slot::measure(const classad::Ad& job, const ClaimRules& rules, const classad::Context& context) {
  setJob(job);
  classad::AdBuilder ad(ad_);
  for (const std::string& name : rules.jobAttributes) {
    if (!(valueIn(job, name) == valueIn(ad_, name))) copyAttribute(job, name, ad);
  }
  ad_ = withRetirementLeft(ad.build(), job, context);
}

void Slot::retireFor(const classad::Ad& job, const std::string& submitter, const classad::Context& context) {
  ad_ = classad::AdBuilder(ad_)
            .setString("PreemptingUser", submitter)
            .setString("PreemptingOwner", submitter)
            .remove("PreemptingAccountingGroup")
            .set("PreemptingRank", rankOf(ad_, job, context))
            .setString("PreemptingConcurrencyLimits", stringIn(job, "ConcurrencyLimits").value_or(""))
            .build();
  if (stringIn(ad_, "Activity") != "Suspended") enter(Transition::Retire, "Claimed", "Retiring", context);
}

void Slot::drain() { ad_ = ad_.with("Draining", classad::Value::boolean(true)); }

void Slot::dropWaitingClaim(const classad::Context& context) {
  classad::AdBuilder ad(ad_);
  for (const char* name :
       {"PreemptingUser", "PreemptingOwner", "PreemptingRank", "PreemptingConcurrencyLimits"})
    ad.remove(name);
  ad_ = ad.build();
  unretire(context);
}

void Slot::stopDraining(const classad::Context& context) {
  ad_ = ad_.without("Draining");
  unretire(context);
}

void Slot::unretire(const classad::Context& context) {
  if (!isRetiring() && stringIn(ad_, "Activity") == "Retiring")
    enter(Transition::Resume, "Claimed", "Busy", context);
}

void Slot::finishJob(const classad::Context& context) {
  classad::AdBuilder ad(ad_);
  ad.setString("State", "Claimed").setString("Activity", "Idle").setInteger("RetirementTimeRemaining", 0);
  ad.setInteger("EnteredCurrentActivity", timeOf(context, ad_));
  *this = Slot(ad.remove("JobId").remove("JobStart").remove("TotalJobRunTime").build());
}

bool Slot::isClaimClosing(const ClaimRules& rules, const classad::Context& context) const {
  if (isRetiring() || stringIn(ad_, "State") != "Claimed") return true;
  const classad::Expr worklife = rules.configured.find("CLAIM_WORKLIFE");
  const std::int64_t most =
      worklife ? classad::evaluate(worklife, ad_, nullptr, context).toInteger().value_or(-1) : -1;
  const std::int64_t now = timeOf(context, ad_);
  return most >= 0 && now - integerIn(ad_, "EnteredCurrentState").value_or(now) > most;
}

bool Slot::mayAct(const ClaimRules& rules) const {
  return isRetiring() || std::ranges::any_of(kInterruptions, [&](classad::Name name) {
           const classad::Expr test = ad_.has(name) ? ad_.find(name) : rules.configured.find(name);
           return test && (test.kind() != classad::Kind::Literal || test.literal().isTrue());
         });
}

std::optional<std::int64_t> Slot::nextChange(const ClaimRules& rules, const classad::Context& context,
                                             std::int64_t horizon) const {
  static const std::vector<classad::Expr> kWhileBusy =
      withVanillaForms({"WANT_SUSPEND", "SUSPEND", "PREEMPT"});
  static const std::vector<classad::Expr> kWhileSuspended = withVanillaForms({"CONTINUE", "PREEMPT"});
  static const std::vector<classad::Expr> kWhileVacating = withVanillaForms({"KILL"});
  const std::optional<std::string> activity = stringIn(ad_, "Activity");
  const bool isVacating = activity == "Vacating";
  std::vector<classad::Expr> tests = isVacating                ? kWhileVacating
                                     : activity == "Suspended" ? kWhileSuspended
                                                               : kWhileBusy;
  if (!isVacating && isRetiring()) tests.push_back(policyTests().retirementIsOver);
  const classad::Ad own = ownAd(rules);
  const auto slotAt = [&](const classad::Context& later) { return startd::advance(own, &job_, later); };
  const std::optional<std::int64_t> change =
      startd::nextChange({tests, own, &job_, slotAt}, context, horizon);
  return isVacating ? std::min(change.value_or(killAt_), killAt_) : change;
}

void Slot::release(const ClaimRules& rules, const classad::Context& context) {
  *this = Slot(unclaim(ad_, rules, context));
}

void Slot::advance(const classad::Context& context) {
  ad_ = startd::advance(ad_, hasJob_ ? &job_ : nullptr, context);
}

classad::Ad Slot::ownAd(const ClaimRules& rules) const {
  const classad::Ad own = withPolicy(rules, ad_);
  return pledgedVacateTime_ ? own.with(kPledgedVacateTime, classad::Value::integer(*pledgedVacateTime_))
                            : own;
}

EvictionTimes Slot::evictionTimes(const ClaimRules& rules, const classad::Context& context) const {
  return startd::evictionTimes(ownAd(rules), job_, context);
}

bool Slot::isRetiring() const {
  return preemptWasTrue_ || ad_.has("PreemptingUser") || valueIn(ad_, "Draining").isTrue();
}

Transition Slot::enter(Transition transition, std::string_view state, std::string_view activity,
                       const classad::Context& context) {
  const std::int64_t now = timeOf(context, ad_);
  classad::AdBuilder ad(ad_);
  if (stringIn(ad_, "State") != state) ad.setString("State", state).setInteger("EnteredCurrentState", now);
  ad_ = ad.setString("Activity", activity).setInteger("EnteredCurrentActivity", now).build();
  return transition;
}

Transition Slot::pollClaimed(const classad::Ad& own, const classad::Context& context) {
  const PolicyTests& tests = policyTests();
  const auto valueOf = [&](const classad::Expr& test) {
    return classad::evaluate(test, own, &job_, context);
  };
  if (isRetiring()) {
    const classad::Value isOver = valueOf(tests.retirementIsOver);
    if (isOver.isTrue()) {
      const EvictionTimes times =
          startd::evictionTimes(own.without("RetirementTimeRemaining"), job_, context);
      if (times.cannotTell) return Transition::CannotTell;
      putsJobOnHold_ =
          (preemptWasTrue_ || valueOf(tests.preempt).isTrue()) && valueOf(tests.wantHold).isTrue();
      killAt_ = timeOf(context, ad_) + times.killAfter;
      return valueOf(tests.wantVacate).isTrue() ? enter(Transition::Vacate, "Preempting", "Vacating", context)
                                                : enter(Transition::Kill, "Preempting", "Killing", context);
    }
    if (isOver.isUnknown()) return Transition::CannotTell;
  }
  // PREEMPT is not asked again once it has been true.
  const classad::Ad asked =
      preemptWasTrue_
          ? classad::AdBuilder(own).remove("PREEMPT").remove("PREEMPT_VANILLA").remove("PREEMPT_VM").build()
          : own;
  switch (decide(asked, job_, context).action) {
    case PolicyAction::Evict:
    case PolicyAction::Hold:
      preemptWasTrue_ = true;
      return enter(Transition::Retire, "Claimed", "Retiring", context);
    case PolicyAction::Suspend: return enter(Transition::Suspend, "Claimed", "Suspended", context);
    case PolicyAction::Resume:
      return enter(Transition::Resume, "Claimed", isRetiring() ? "Retiring" : "Busy", context);
    case PolicyAction::CannotTell: return Transition::CannotTell;
    case PolicyAction::None: break;
  }
  const bool startsToRetire = isRetiring() && stringIn(ad_, "Activity") == "Busy";
  return startsToRetire ? enter(Transition::Retire, "Claimed", "Retiring", context) : Transition::None;
}

Transition Slot::poll(const ClaimRules& rules, const classad::Context& context) {
  const classad::Context clock = timed(context, ad_);
  const classad::Ad own = ownAd(rules);
  const std::optional<std::string> activity = stringIn(ad_, "Activity");
  if (stringIn(ad_, "State") == "Claimed" && activity != "Idle") return pollClaimed(own, clock);
  if (activity != "Vacating") return Transition::None;
  const bool kills =
      clock.now >= killAt_ || classad::evaluate(policyTests().kill, own, &job_, clock).isTrue();
  return kills ? enter(Transition::Kill, "Preempting", "Killing", clock) : Transition::None;
}

}  // namespace condor_policy::startd
