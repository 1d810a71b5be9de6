// What a startd does when condor_defrag asks it to drain.
#include <algorithm>

#include "engine/negotiator/ads.h"
#include "engine/simulate/simulator.h"

namespace condor_policy::simulate {

void Simulator::pollDefrag(bool isFirst) {
  const DefragPolicy& policy = *timing_->defrag;
  events_.add(now() + policy.interval, Occasion::DefragPoll, 0, 1);
  std::vector<SlotId> ids;
  std::vector<classad::Ad> ads;
  for (const auto& [name, machine] : machines_) {
    for (const SlotId slot : machine.slots) {
      if (!negotiator::isPartitionable(slots_[slot])) continue;
      ids.push_back(slot);
      ads.push_back(slots_.current(slot).ad());
    }
  }
  const auto withCosts = [&](std::size_t at) { return withDrainingCosts(ids[at]); };
  const DefragOrders orders =
      simulate::pollDefrag(policy, ads, withCosts, isFirst, context_, timing_->habits.seed);
  for (const std::size_t at : orders.cancel) stopDraining(machines_.at(negotiator::machineOf(ads[at])));
  for (const std::size_t at : orders.drain) drain(machines_.at(negotiator::machineOf(ads[at])));
}

std::vector<SlotId> Simulator::claimsOn(const DrainedMachine& machine) const {
  std::vector<SlotId> claims;
  for (const SlotId slot : machine.slots) {
    if (negotiator::claimantOf(slots_[slot])) claims.push_back(slot);
    addAll(claims, slots_.carvedFrom(slot));
  }
  return claims;
}

// Each job is expected to use all the time that it may, and then to lose its work.
classad::Ad Simulator::withDrainingCosts(SlotId slot) {
  std::int64_t gracefulBadput = 0;
  std::int64_t quickBadput = 0;
  std::int64_t gracefulTime = 0;
  std::int64_t quickTime = 0;
  for (const SlotId claim : claimsOn(machines_.at(negotiator::machineOf(slots_[slot])))) {
    if (!uses_[claim].job) continue;
    const classad::Ad& ad = slots_[claim];
    const auto secondsOf = [&](const classad::Expr& time) {
      const classad::Value seconds = classad::evaluate(time, ad, &jobs_[*uses_[claim].job]->ad, context_);
      return std::clamp<std::int64_t>(seconds.toInteger().value_or(0), 0, INT32_MAX);
    };
    const std::int64_t cpus = startd::integerIn(ad, "Cpus").value_or(1);
    const std::int64_t ran = now() - startd::integerIn(ad, "JobStart").value_or(now());
    const std::int64_t toVacate = secondsOf(startd::policyTests().jobVacateTime);
    const std::int64_t toRetire = std::max(toVacate, secondsOf(startd::policyTests().retirementTime) - ran);
    gracefulBadput += cpus * (ran + toRetire);
    quickBadput += cpus * (ran + toVacate);
    gracefulTime = std::max(gracefulTime, toRetire);
    quickTime = std::max(quickTime, toVacate);
  }
  return classad::AdBuilder(slots_[slot])
      .setInteger("ExpectedMachineGracefulDrainingBadput", gracefulBadput)
      .setInteger("ExpectedMachineQuickDrainingBadput", quickBadput)
      .setInteger("ExpectedMachineGracefulDrainingCompletion", now() + gracefulTime)
      .setInteger("ExpectedMachineQuickDrainingCompletion", now() + quickTime)
      .build();
}

void Simulator::drain(DrainedMachine& machine) {
  const DefragPolicy& policy = *timing_->defrag;
  const bool isGraceful = policy.schedule == DrainSchedule::Graceful;
  const classad::Expr start =
      isGraceful ? policy.start : classad::Expr::literal(classad::Value::boolean(false));
  const auto mark = [&](startd::Slot& state) {
    state.setAd(state.ad().with("Start", start).with("LastDrainStartTime", classad::Value::integer(now())));
    state.drain();
  };
  for (const SlotId slot : machine.slots) {
    machine.starts.push_back(slots_[slot].find("Start"));
    slots_.edit(slot, mark);
  }
  for (const SlotId slot : claimsOn(machine)) {
    dropWaitingClaim(slot, "the machine began to drain while it waited");
    slots_.edit(slot, mark);
    uses_[slot].cameWhileDraining = false;
    if (!uses_[slot].job) {
      scheduleForSlot(slot, now(), Occasion::ClaimFree);
    } else if (isGraceful) {
      scheduleForSlot(slot, now(), Occasion::SlotPoll);
    } else {
      evict(slot, RunEnding::Drain, policy.schedule == DrainSchedule::Quick);
    }
  }
  checkDrain(machine.slots.front());
}

void Simulator::stopDraining(DrainedMachine& machine) {
  for (std::size_t at = 0; at < machine.starts.size(); ++at) {
    const auto restore = [&](startd::Slot& state) {
      state.setAd(state.ad()
                      .with("Start", machine.starts[at])
                      .with("LastDrainStopTime", classad::Value::integer(now())));
      state.stopDraining(context_);
    };
    slots_.edit(machine.slots[at], restore);
    for (const SlotId child : slots_.carvedFrom(machine.slots[at])) slots_.edit(child, restore);
  }
  machine.starts.clear();
}

// After a claim has ended there. Jobs that were let in during the drain go with the last of the others.
void Simulator::checkDrain(SlotId slot) {
  if (machines_.empty()) return;
  DrainedMachine& machine = machines_.at(negotiator::machineOf(slots_[slot]));
  if (machine.starts.empty()) return;
  const std::vector<SlotId> claims = claimsOn(machine);
  if (claims.empty()) return stopDraining(machine);
  if (!std::ranges::all_of(claims, [this](SlotId claim) { return uses_[claim].cameWhileDraining; })) return;
  for (const SlotId whole : machine.slots) {
    slots_.edit(whole, [](startd::Slot& state) {
      state.setAd(state.ad().with("Start", classad::Value::boolean(false)));
    });
  }
  for (const SlotId claim : claims) {
    dropWaitingClaim(claim, "the machine finished draining while it waited");
    if (uses_[claim].job) evict(claim, RunEnding::Drain, true);
  }
}

}  // namespace condor_policy::simulate
