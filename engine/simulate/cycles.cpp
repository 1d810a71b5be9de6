// Negotiation cycles: when they run, and what the negotiator gets to see.
#include <algorithm>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/negotiator/ads.h"
#include "engine/negotiator/openings.h"
#include "engine/simulate/simulator.h"
#include "engine/startd/next_change.h"

namespace condor_policy::simulate {

CycleResult Simulator::negotiate(const negotiator::CycleOptions& options) {
  ++cycles_;
  retestConstrainedJobs();
  advertiseSlots(options.explainsIdle);
  if (timing_ == nullptr || options.explainsIdle) submitters_.advertise();
  std::vector<negotiator::Submitter*> roster;
  for (const SubmitterId id : submitters_.roster(context_.seed)) roster.push_back(&submitters_[id]);
  std::deque<negotiator::Submitter> dedicated = planParallelJobs();
  for (negotiator::Submitter& scheduler : dedicated) roster.push_back(&scheduler);

  negotiator::Negotiation negotiation(*negotiator_, roster, options);
  const std::vector<negotiator::Grant> grants = negotiation.run();
  // A cycle is quicker than a claim, so every match is made before any leftovers come back.
  std::deque<Leftover> leftovers;
  for (const negotiator::Grant& grant : grants) claim(grant, *roster[grant.submitter], leftovers);
  if (scheddPolicy_.claimLeftovers) useLeftovers(std::move(leftovers));

  CycleResult result{grants.size(), negotiation.submittersTied(), negotiation.groupStandings()};
  if (options.watchedJob) result.trace = traceOf(negotiation, *options.watchedJob);
  if (options.explainsIdle) explainIdleJobs(negotiation, roster);
  return result;
}

void Simulator::restartNegotiator(const negotiator::Policy& policy, std::int64_t seconds) {
  if (negotiator_) {
    negotiator_->accountant().age(seconds);
    priorities_ = negotiator_->accountant().priorities();
    negotiator_.reset();
  }
  policy_ = &policy;
}

// A startd sends a slot's ad when its state changes, and every UPDATE_INTERVAL. The latter is left out where
// the negotiator could not tell.
void Simulator::advertiseSlots(bool refreshesAll) {
  if (!negotiator_) {
    negotiator_.emplace(*policy_, slots_.currentAds(), priorities_, context_);
    slots_.takeChanged();
    readsSlotClocks_.reset();
    return;
  }
  negotiator_->reopen(now());
  const auto isMentioned = [this](classad::Name name) {
    return !(name == classad::Name("TotalJobRunTime")) && autoclusters_.isMentioned(name.text());
  };
  const bool readsClocks = policy_->slotConstraint ||
                           std::ranges::any_of(startd::slotClocks(), isMentioned) ||
                           std::ranges::any_of(startd::jobTimers(), isMentioned);
  const auto refresh = [this](SlotId slot) {
    slots_.current(slot);
    slots_.markChanged(slot);
  };
  if (std::exchange(readsSlotClocks_, readsClocks) != readsClocks || refreshesAll) {
    for (SlotId slot = 0; slot < slots_.size(); ++slot) {
      if (slots_.exists(slot) && (refreshesAll || changesWithTime(slot))) refresh(slot);
    }
  }
  for (; !updatesDue_.empty() && updatesDue_.top().first <= now(); updatesDue_.pop()) {
    const auto [due, slot] = updatesDue_.top();
    if (uses_[slot].updateDue == due && slots_.exists(slot) && changesWithTime(slot)) refresh(slot);
  }
  // Bringing a dynamic slot up to date may change its parent.
  while (slots_.anyChanged()) {
    for (const SlotId slot : slots_.takeChanged()) {
      if (slots_.exists(slot)) {
        negotiator_->advertise(changesWithTime(slot) ? timedAdOf(slot) : slots_[slot]);
      } else {
        negotiator_->invalidate(negotiator::nameOf(slots_[slot]));
      }
    }
  }
}

// The ad to advertise now, with the next update planned. Most policies read no timer but TotalJobRunTime, so
// that becomes an expression which takes the steps that the updates would.
classad::Ad Simulator::timedAdOf(SlotId slot) {
  const classad::Ad& ad = slots_.current(slot).ad();
  const std::int64_t interval = timing_ != nullptr ? slots_.rulesOf(slot).updateInterval : 1;
  const auto updateAt = [&](std::int64_t time) { updatesDue_.emplace(uses_[slot].updateDue = time, slot); };
  uses_[slot].updateDue = 0;
  if (*readsSlotClocks_) {
    updateAt(now() + interval);
    return ad;
  }
  const std::optional<std::string> activity = negotiator::stringIn(ad, "Activity");
  if (activity != "Busy" && activity != "Retiring") return ad;
  const std::int64_t retirement =
      std::min<std::int64_t>(negotiator::integerIn(ad, "RetirementTimeRemaining").value_or(0), INT32_MAX);
  if (retirement > 0) updateAt(nextTick(now() + retirement, now(), interval));

  classad::Expr& runTime = steppedRunTimes_[interval];
  if (!runTime)
    runTime =
        classad::parseBuiltIn(cat("MY._RunTime + (time() - MY.MyCurrentTime) / ", interval, " * ", interval));
  return classad::AdBuilder(ad)
      .set("_RunTime", ad.find("TotalJobRunTime"))
      .set("TotalJobRunTime", runTime)
      .build();
}

bool Simulator::changesWithTime(SlotId slot) const {
  if (policy_->slotConstraint) return true;
  if (uses_[slot].job || negotiator::hasJob(slots_[slot]))
    return negotiator::mayBePreempted(*policy_, slots_[slot]);
  return readsSlotClocks_.value_or(true);
}

void Simulator::explainIdleJobs(negotiator::Negotiation& negotiation,
                                const std::vector<negotiator::Submitter*>& roster) {
  for (std::size_t submitter = 0; submitter < roster.size(); ++submitter) {
    for (const auto& [place, queued] : roster[submitter]->queue.jobs()) {
      const LiveJob& job = *jobs_[queued.job];
      if (job.refusal && job.refusedIn == cycles_) continue;
      negotiator::Refusal refusal = negotiation.refusalOf(submitter, queued);
      if (refusal.reason == negotiator::IdleReason::SlotsTaken && job.held > 0)
        refusal.subject = cat(job.held, " of its ", job.nodes, " nodes");
      refuse(queued.job, std::move(refusal));
    }
  }
}

negotiator::JobTrace Simulator::traceOf(negotiator::Negotiation& negotiation, std::size_t index) {
  const LiveJob& job = *jobs_[index];
  const classad::Ad request =
      job.scheduler ? negotiator::nodeRequest(job.ad, *job.scheduler) : autoclusters_.add(job.ad).request;
  const std::string& submitter = job.scheduler ? *job.scheduler : submitters_[job.submitter].name;
  negotiator::JobTrace trace = negotiation.trace(submitter, request, !job.wantsSlots());
  if (const negotiator::ParallelPlan* plan = valueAt(parallelPlans_, index)) trace.parallel = *plan;
  return trace;
}

void Simulator::scheduleCycle(std::int64_t time) {
  if (cycleDue_ && *cycleDue_ <= time) return;
  cycleDue_ = time;
  events_.add(time, Occasion::Cycle);
}

// Cycles that have no job to place and no new claim to charge for are skipped.
void Simulator::keepCyclesGoing() {
  if (cycleDue_ || (!submitters_.anyIdle() && parallelQueue_.empty() && !slots_.anyChanged())) return;
  if (!lastCycle_) return scheduleCycle(now());
  const std::int64_t next = nextTick(std::max(now(), *lastCycle_ + 1), *lastCycle_, timing_->cycleInterval);
  lastCycle_ = next - timing_->cycleInterval;
  scheduleCycle(next);
}

void Simulator::runTimedCycle() {
  lastCycle_ = std::exchange(cycleDue_, std::nullopt);
  scheddWantsCycle_ = false;
  if (negotiate({}).matches > 0) return scheduleCycle(now() + timing_->cycleInterval);
  // When the pool stands empty and only jobs are left that it refuses, they are tried ever more seldom. That
  // lengthens a wait by at most one part in so many.
  constexpr std::int64_t kPartsOfALull = 100;
  const std::int64_t lull = (now() - lastStir_) / kPartsOfALull;
  if (runningJobs_ == 0 && submitters_.anyIdle() && lull > timing_->cycleInterval)
    scheduleCycle(now() + lull);
}

}  // namespace condor_policy::simulate
