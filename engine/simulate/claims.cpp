// What follows a match: the claim, the victims, the leftovers of a partitionable slot, and the claim's next
// job.
#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/consumption.h"
#include "engine/negotiator/openings.h"
#include "engine/schedd/job_state.h"
#include "engine/simulate/simulator.h"
#include "engine/source/chance.h"

namespace condor_policy::simulate {

void Simulator::claim(const negotiator::Grant& grant, negotiator::Submitter& submitter,
                      std::deque<Leftover>& leftovers) {
  const negotiator::Match& match = grant.match;
  observer_.matched(match);
  const bool isByRank = match.kind == negotiator::MatchKind::RankPreemption;
  const WaitingClaim wanted{match.job, matches_++, grant.groups,
                            isByRank ? RunEnding::RankPreemption : RunEnding::PriorityPreemption};
  // If it comes away with too little, it is back in its queue once this cycle is over.
  dequeue(match.job);
  events_.add(now(), Occasion::Requeue, match.job);

  const std::optional<SlotId> slot = slots_.find(match.slot);
  if (!slot) return refuseClaim(match.job, match.slot, "it has been merged into its parent");
  if (!negotiator::isPartitionable(slots_[*slot])) {
    if (const auto objection = slots_.current(*slot).objection(claimFor(match.job, wanted.groups), context_))
      return refuseClaim(match.job, match.slot, *objection);
  }

  static const std::string kDisplaced = "a later match displaced it while it waited";
  if (match.merges()) {
    // The startd cannot wait while the schedd is asking for the slot, so these get no warning.
    for (const std::string& name : match.victims) {
      const std::optional<SlotId> victim = slots_.find(name);
      if (!victim) continue;
      dropWaitingClaim(*victim, kDisplaced);
      noteEviction(*victim, wanted.match, {.graceful = false});
      evict(*victim, wanted.cause, false);
      releaseSlot(*victim);
    }
  } else {
    dropWaitingClaim(*slot, kDisplaced);
    const bool isBusy = timing_ != nullptr ? uses_[*slot].job.has_value() : negotiator::hasJob(slots_[*slot]);
    if (isBusy && !preempt(*slot, wanted, match.submitter)) return;
  }
  if (!start(*slot, match.job, wanted.groups, Entrance::Match) || !negotiator::isPartitionable(slots_[*slot]))
    return;
  if (slots_.rulesOf(*slot).sendsLeftovers || negotiator::Consumption::hasPolicy(slots_[*slot]))
    leftovers.push_back({*slot, &submitter, wanted.groups});
}

void Simulator::refuseClaim(std::size_t job, const std::string& slot, const std::string& why) {
  refuse(job, {negotiator::IdleReason::ClaimRefused, cat(slot, ": ", why)});
}

// True if the victim has gone at once. Otherwise the claim waits for it.
bool Simulator::preempt(SlotId slot, const WaitingClaim& claim, const std::string& submitter) {
  if (timing_ == nullptr) {
    const startd::EvictionTimes times = slots_.current(slot).evictionTimes(slots_.rulesOf(slot), context_);
    noteEviction(slot, claim.match, times);
    if (times.signalAfter <= 0) {
      evict(slot, claim.cause, times.graceful);
      return true;
    }
    scheduleForSlot(slot, now() + times.signalAfter, Occasion::ClaimFree);
  }
  const classad::Ad request = claimFor(claim.job, claim.groups);
  slots_.edit(slot, [&](startd::Slot& busy) { busy.retireFor(request, submitter, context_); });
  waitingClaims_[slot] = claim;
  LiveJob& job = *jobs_[claim.job];
  job.promised.push_back(slot);
  if (!job.wantsSlots())
    refuse(claim.job, {negotiator::IdleReason::AwaitingRetirement, negotiator::nameOf(slots_[slot])});
  if (timing_ == nullptr) return false;
  if (timing_->claimTimeout)
    events_.add(now() + *timing_->claimTimeout, Occasion::ClaimTimeout, slot, claim.match);
  scheduleForSlot(slot, now(), Occasion::SlotPoll);
  return false;
}

// Each claim's reply brings what is left of the slot, so the slots take turns until each has no job that
// fits. No share or quota is consulted. No concurrency limit is paid for either, so a job that has one cannot
// go.
void Simulator::useLeftovers(std::deque<Leftover> leftovers) {
  for (; !leftovers.empty(); leftovers.pop_front()) {
    const Leftover& leftover = leftovers.front();
    negotiator::JobQueue& queue = leftover.submitter->queue;
    if (negotiator::refusesEveryJob(slots_[leftover.slot])) continue;
    const std::optional<negotiator::QueuePlace> place =
        queue.firstThatFits(slots_[leftover.slot], "", context_);
    if (!place || !start(leftover.slot, queue.jobs().at(*place).job, leftover.groups, Entrance::Leftovers))
      continue;
    // The nodes of a parallel job are in a queue of their own.
    queue.take(*place);
    leftovers.push_back(leftover);
  }
}

classad::Ad Simulator::claimFor(std::size_t index, const std::optional<MatchedGroups>& groups) const {
  const LiveJob& job = *jobs_[index];
  classad::AdBuilder claim(job.ad);
  if (job.scheduler)
    claim.setString("Scheduler", *job.scheduler).setString("User", *job.scheduler).remove("AccountingGroup");
  const negotiator::QuotaPolicy& quotas = policy_->quotas;
  if (groups) {
    if (quotas.groups.hasQuotas()) claim.setString("RemoteGroup", quotas.groups[groups->own].name);
    claim.setString("RemoteNegotiatingGroup", quotas.groups[groups->negotiating].name)
        .setBoolean("RemoteAutoregroup", quotas.anyRegroups && groups->negotiating == negotiator::kRootGroup);
  }
  return claim.build();
}

bool Simulator::start(SlotId offered, std::size_t index, std::optional<MatchedGroups> groups,
                      Entrance entrance) {
  LiveJob& job = *jobs_[index];
  const Result<SlotId> slot = slots_.start(offered, claimFor(index, groups), entrance == Entrance::Reuse);
  if (!slot) {
    if (entrance == Entrance::Match)
      refuseClaim(index, negotiator::nameOf(slots_[offered]), slot.error().message);
    ++uses_[offered].version;
    checkDrain(offered);
    return false;
  }
  uses_.resize(slots_.size());
  SlotUse& use = uses_[*slot];
  use = {.job = index,
         .share = submitters_.shareOf(slots_[*slot]),
         .owner = job.scheduler ? std::nullopt : std::optional(job.submitter),
         .groups = groups,
         .cameWhileDraining = negotiator::isTrueIn(slots_[*slot], "Draining"),
         .version = use.version + 1};
  if (use.share) submitters_.countRunning(*use.share, 1);
  ++job.held;
  job.slots.push_back(*slot);
  if (!job.wantsSlots()) dequeue(index);
  observer_.slotGiven(index, slots_[*slot], entrance == Entrance::Leftovers);
  if (timing_ != nullptr && job.held == job.nodes) beginRun(index);
  return true;
}

// The slot's job is no longer on it, and the claim is idle.
void Simulator::leaveSlot(SlotId slot) {
  SlotUse& use = uses_[slot];
  if (const auto share = std::exchange(use.share, std::nullopt)) submitters_.countRunning(*share, -1);
  const std::optional<std::size_t> index = std::exchange(use.job, std::nullopt);
  if (!index) return;
  LiveJob& job = *jobs_[*index];
  job.held -= std::min<std::size_t>(job.held, 1);
  std::erase(job.slots, slot);
  observer_.slotLeft(*index, slots_[slot]);
  if (timing_ == nullptr) return;

  // Any other claim is reused or gone before the collector hears that it is idle.
  if (!use.owner) {
    slots_.edit(slot, [&](startd::Slot& state) {
      use.isClosing |= state.preemptWasTrue();
      state.finishJob(context_);
    });
  }
  use.exitsAt = now();
  // The delay is a whole number of seconds that is right on average.
  const double luck = static_cast<double>(drawFor(timing_->habits.seed, *index) % 1024) / 1024;
  const auto delay = static_cast<std::int64_t>(std::floor(timing_->habits.reuseDelay + luck));
  scheduleForSlot(slot, now() + (waitingClaims_.contains(slot) ? 0 : delay), Occasion::ClaimFree);
}

// By the startd. The job goes back into its queue; a parallel one wants the node back.
void Simulator::evict(SlotId slot, RunEnding cause, bool isGraceful) {
  uses_[slot].isClosing = true;
  const std::optional<std::size_t> index = uses_[slot].job;
  if (index && jobs_[*index]->run) {
    endRun(*index, cause, isGraceful);
  } else {
    leaveSlot(slot);
  }
  if (!index) return;
  if (timing_ == nullptr) jobs_[*index]->ad = schedd::asIdleAgain(jobs_[*index]->ad, now());
  refuse(*index, {negotiator::IdleReason::Evicted, negotiator::nameOf(slots_[slot])});
  events_.add(now(), Occasion::Requeue, *index);
}

void Simulator::noteEviction(SlotId slot, std::size_t match, const startd::EvictionTimes& times) {
  if (timing_ != nullptr) return;
  const classad::Ad& ad = slots_.current(slot).ad();
  if (!negotiator::hasJob(ad)) return;
  observer_.evictionDecided({match, negotiator::nameOf(ad), *negotiator::claimantOf(ad),
                             startd::stringIn(ad, "JobId").value_or(""), uses_[slot].job, times, ad});
}

// If a better claim takes its place, the eviction is then that one's doing.
void Simulator::dropWaitingClaim(SlotId slot, const std::string& why) {
  const auto entry = waitingClaims_.extract(slot);
  if (entry.empty()) return;
  const WaitingClaim& claim = entry.mapped();
  std::erase(jobs_[claim.job]->promised, slot);
  refuseClaim(claim.job, negotiator::nameOf(slots_[slot]), why);
  events_.add(now(), Occasion::Requeue, claim.job);
  slots_.edit(slot, [this](startd::Slot& busy) { busy.dropWaitingClaim(context_); });
  observer_.evictionDropped(claim.match);
}

void Simulator::freeClaim(SlotId slot) {
  if (const auto entry = waitingClaims_.extract(slot); !entry.empty()) {
    const WaitingClaim& claim = entry.mapped();
    std::erase(jobs_[claim.job]->promised, slot);
    if (timing_ == nullptr) evict(slot, claim.cause, true);
    start(slot, claim.job, claim.groups, Entrance::Match);
    events_.add(now(), Occasion::Requeue, claim.job);
    return;
  }
  const SlotUse& use = uses_[slot];
  const std::int64_t freeAt = std::max(now(), use.exitsAt.value_or(now()) + kSecondsUntilSlotIsFree);
  const bool isOpen = !use.isClosing && !slots_.isClaimClosing(slot);
  if (isOpen && !use.owner) {
    if (timing_->unusedClaimTimeout)
      scheduleForSlot(slot, now() + *timing_->unusedClaimTimeout, Occasion::ClaimEnd);
    if (!parallelQueue_.empty()) events_.add(now(), Occasion::DedicatedPlan);
  } else if (!isOpen || !reuseClaim(slot)) {
    scheduleForSlot(slot, freeAt, Occasion::ClaimEnd);
  }
}

// With no cycle, and whatever the priorities and quotas. False if the submitter has no job for it.
bool Simulator::reuseClaim(SlotId slot) {
  static constexpr classad::Name kLimits = "ConcurrencyLimits";
  const negotiator::JobQueue& queue = submitters_[*uses_[slot].owner].queue;
  if (queue.jobs().empty()) return false;
  const classad::Ad& ad = slots_.current(slot).ad();
  const std::optional<negotiator::QueuePlace> place = queue.firstThatFits(
      ad.has(kLimits) ? ad.without(kLimits) : ad, startd::stringIn(ad, kLimits).value_or(""), context_);
  if (place) start(slot, place->serial, uses_[slot].groups, Entrance::Reuse);
  return place.has_value();
}

void Simulator::releaseSlot(SlotId slot) {
  ++uses_[slot].version;
  slots_.release(slot);
  checkDrain(slot);
}

// In place of whatever was due for the slot.
void Simulator::scheduleForSlot(SlotId slot, std::int64_t time, Occasion occasion) {
  events_.add(time, occasion, slot, ++uses_[slot].version);
}

}  // namespace condor_policy::simulate
