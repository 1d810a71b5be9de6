#include "engine/startd/slot.h"

#include <utility>

#include "engine/startd/ad_values.h"
#include "engine/startd/partition.h"

namespace condor_policy::startd {
namespace {

// What is not known is given the benefit of the doubt, as is a dump that was cut down.
bool refuses(const classad::Ad& slot, const classad::Ad& job, const classad::Context& context) {
  return slot.has("Requirements") && classad::evaluate(policyTests().accepts, slot, &job, context).isFalse();
}

// The job as the shadow brings it.
classad::Ad asStarted(const classad::Ad& job, const classad::Context& context) {
  classad::AdBuilder started(job);
  for (const std::string_view name : changesAtStart().names())
    started.set(name, classad::evaluate(changesAtStart().find(name), job, nullptr, context));
  return started.build();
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
  if (refuses(claimed, asConsumed(claimed, asStarted(job, clock), clock), clock)) {
    release(rules, clock);
    return "the startd tests START again once the slot is claimed, and it is then not true";
  }
  *this = Slot(activate(claimed, job, clock));
  setJob(job);
  pledgedVacateTime_ = classad::evaluate(policyTests().machineVacateTime, claimed, &job, clock).toInteger();
  if (!claimed.has("MachineMaxVacateTime")) pledgedVacateTime_.reset();
  return std::nullopt;
}

Result<Slot> Slot::carve(const classad::Ad& job, const ClaimRules& rules, const classad::Context& context,
                         std::optional<int> dynamicId) {
  const classad::Context clock = timed(context, ad_);
  const Result<Carving> carving = startd::carve(ad_, job, rules, clock, dynamicId);
  if (!carving) return carving.error();
  if (refuses(carving->newSlot, asConsumed(carving->newSlot, carving->request, clock), clock))
    return Diagnostic{
        "the startd tests START again on the dynamic slot that it makes, and it is not true there"};
  Slot child(carving->newSlot);
  if (const std::optional<std::string> refusal = child.start(job, rules, clock)) return Diagnostic{*refusal};
  ad_ = carving->parent;
  return child;
}

void Slot::retireFor(const classad::Ad& job, const std::string& submitter, const classad::Context& context) {
  ad_ = classad::AdBuilder(ad_)
            .setString("PreemptingUser", submitter)
            .setString("PreemptingOwner", submitter)
            .remove("PreemptingAccountingGroup")
            .set("PreemptingRank", rankOf(ad_, job, context))
            .setString("PreemptingConcurrencyLimits", stringIn(job, "ConcurrencyLimits").value_or(""))
            .build();
  if (stringIn(ad_, "Activity") != "Suspended")
    enter(Transition::Retire, "Claimed", "Retiring", timed(context, ad_).now.value_or(0));
}

void Slot::drain() { ad_ = ad_.with("Draining", classad::Value::boolean(true)); }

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
                       std::int64_t now) {
  classad::AdBuilder ad(ad_);
  if (stringIn(ad_, "State") != state) ad.setString("State", state).setInteger("EnteredCurrentState", now);
  ad_ = ad.setString("Activity", activity).setInteger("EnteredCurrentActivity", now).build();
  return transition;
}

Transition Slot::pollClaimed(const classad::Ad& own, const classad::Context& context) {
  const PolicyTests& tests = policyTests();
  const std::int64_t now = context.now.value_or(0);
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
      killAt_ = now + times.killAfter;
      return valueOf(tests.wantVacate).isTrue() ? enter(Transition::Vacate, "Preempting", "Vacating", now)
                                                : enter(Transition::Kill, "Preempting", "Killing", now);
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
      return enter(Transition::Retire, "Claimed", "Retiring", now);
    case PolicyAction::Suspend: return enter(Transition::Suspend, "Claimed", "Suspended", now);
    case PolicyAction::Resume:
      return enter(Transition::Resume, "Claimed", isRetiring() ? "Retiring" : "Busy", now);
    case PolicyAction::CannotTell: return Transition::CannotTell;
    case PolicyAction::None: break;
  }
  const bool startsToRetire = isRetiring() && stringIn(ad_, "Activity") == "Busy";
  return startsToRetire ? enter(Transition::Retire, "Claimed", "Retiring", now) : Transition::None;
}

Transition Slot::poll(const ClaimRules& rules, const classad::Context& context) {
  const classad::Context clock = timed(context, ad_);
  const std::int64_t now = clock.now.value_or(0);
  const classad::Ad own = ownAd(rules);
  const std::string state = stringIn(ad_, "State").value_or("");
  const std::string activity = stringIn(ad_, "Activity").value_or("");
  if (state == "Claimed" && activity != "Idle") return pollClaimed(own, clock);
  if (activity == "Vacating") {
    const bool kills = now >= killAt_ || classad::evaluate(policyTests().kill, own, &job_, clock).isTrue();
    return kills ? enter(Transition::Kill, "Preempting", "Killing", now) : Transition::None;
  }
  if (state != "Owner" && state != "Unclaimed") return Transition::None;
  const classad::Value isOwner = classad::evaluate(policyTests().isOwner, own, nullptr, clock);
  if (isOwner.isUnknown()) return Transition::CannotTell;
  if (isOwner.isTrue() == (state == "Owner")) return Transition::None;
  return isOwner.isTrue() ? enter(Transition::ToOwner, "Owner", "Idle", now)
                          : enter(Transition::ToUnclaimed, "Unclaimed", "Idle", now);
}

}  // namespace condor_policy::startd
