// The clock, and what each event does.
#include "engine/simulate/simulator.h"

#include <algorithm>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/simulate/running_jobs.h"

namespace condor_policy::simulate {
namespace {

// A policy may let a job start on only one day of the week.
constexpr std::int64_t kLongestLull = std::int64_t{8} * 86'400;

}  // namespace

Simulator::Simulator(const SimulatorSetup& setup, const std::vector<classad::Ad>& slots, Startds& startds,
                     PoolObserver& observer)
    : policy_(&setup.policy),
      scheddPolicy_(setup.scheddPolicy),
      timing_(setup.timing),
      observer_(observer),
      context_{.now = setup.now, .version = setup.policy.version},
      submitters_(setup.scheddPolicy.useSlotWeight),
      autoclusters_(setup.policy, slots, setup.isForOneJob),
      slots_(slots, startds, context_),
      uses_(slots.size()),
      priorities_(setup.priorities),
      lastProgress_(setup.now) {
  if (timing_ == nullptr) return;
  context_.seed = timing_->habits.seed;
  if (!timing_->defrag) return;
  for (SlotId slot = 0; slot < slots.size(); ++slot)
    machines_[negotiator::machineOf(slots[slot])].slots.push_back(slot);
  events_.add(setup.now, Occasion::DefragPoll);
}

void Simulator::addRecordedJobs(const std::vector<classad::Ad>& jobs, const std::vector<classad::Ad>& slots) {
  for (const classad::Ad& ad : jobs) addJob(ad, slots);
  const RunningJobs running(jobs);
  const std::vector<std::optional<SubmitterTable::RunningShare>> shares = submitters_.sharesOf(slots);
  for (SlotId slot = 0; slot < slots.size(); ++slot) {
    SlotUse& use = uses_[slot];
    use.share = shares[slot];
    if (use.share) submitters_.countRunning(*use.share, 1);
    use.job = running.on(slots[slot]);
    if (!use.job) continue;
    LiveJob& job = *jobs_[*use.job];
    slots_.setJob(slot, job.ad);
    // A job that is being held or removed does not come back if it is evicted.
    job.active = job.released = negotiator::isRunning(job.ad);
    job.held = job.nodes;
    job.slots.push_back(slot);
  }
}

void Simulator::submit(std::int64_t time, const classad::Ad& ad, JobPlan plan) {
  runThrough(time - 1);
  context_.now = std::max(now(), time);
  const std::size_t index = addJob(ad, negotiator::isParallel(ad) ? slots() : std::vector<classad::Ad>());
  LiveJob& job = *jobs_[index];
  if (plan.removedAt) events_.add(std::max(now(), *plan.removedAt), Occasion::JobRemoval, index);
  longestWork_ = std::max(longestWork_, plan.setup + plan.work.value_or(0));
  job.plan = std::move(plan);
  job.hasPeriodicPolicy = timing_->periodicInterval && timing_->periodic.mayAct(ad);
  release(index);
  reschedule(index);
  askForCycle();
  noteProgress();
}

void Simulator::runThrough(std::int64_t time) {
  while (!events_.empty() && events_.nextTime() <= time) handle(events_.take());
  context_.now = std::max(now(), time);
}

void Simulator::runToEnd() {
  while (liveJobs_ > 0 && !events_.empty() && !isHopeless(events_.nextTime())) handle(events_.take());
  if (liveJobs_ == 0) return;
  negotiate({.explainsIdle = true});
  for (const std::size_t index : jobsThat([](const LiveJob& job) { return job.run.has_value(); }))
    endRun(index, RunEnding::CutOff, false);
}

void Simulator::noteProgress() {
  lastProgress_ = lastStir_ = now();
  runsLost_ = 0;
}

bool Simulator::isHopeless(std::int64_t time) const {
  return time - lastProgress_ > kLongestLull + 3 * longestWork_ ||
         (hopefulRuns_ == 0 && runsLost_ > kMostFruitlessRuns * liveJobs_);
}

bool Simulator::isCurrent(const DueEvent& event) const {
  switch (event.occasion) {
    case Occasion::JobExit:
    case Occasion::JobReview: return jobs_[event.subject] && jobs_[event.subject]->version == event.version;
    case Occasion::JobRemoval:
    case Occasion::Requeue: return jobs_[event.subject] != nullptr;
    case Occasion::SlotPoll:
    case Occasion::ClaimFree:
    case Occasion::ClaimEnd: return uses_[event.subject].version == event.version;
    case Occasion::ClaimTimeout: {
      const WaitingClaim* claim = valueAt(waitingClaims_, event.subject);
      return claim != nullptr && claim->match == event.version;
    }
    case Occasion::ScheddUpdate: return scheddUpdateDue_ == event.time;
    case Occasion::Cycle: return cycleDue_ == event.time;
    case Occasion::DedicatedPlan:
    case Occasion::DefragPoll: break;
  }
  return true;
}

void Simulator::handle(const DueEvent& event) {
  if (!isCurrent(event)) return;
  context_.now = event.time;
  const std::size_t subject = event.subject;
  switch (event.occasion) {
    case Occasion::JobExit: leaveQueue(subject, jobs_[subject]->plan.ending); break;
    case Occasion::JobRemoval: leaveQueue(subject, RunEnding::UserRemove); break;
    case Occasion::JobReview: review(subject); break;
    case Occasion::SlotPoll: poll(subject); break;
    case Occasion::Requeue: enqueue(subject); break;
    case Occasion::ClaimTimeout:
      dropWaitingClaim(subject, "REQUEST_CLAIM_TIMEOUT passed while it waited");
      break;
    case Occasion::ClaimFree: freeClaim(subject); break;
    case Occasion::ClaimEnd: releaseSlot(subject); break;
    case Occasion::DedicatedPlan: planParallelJobs(); break;
    case Occasion::ScheddUpdate: updateSchedd(); break;
    case Occasion::DefragPoll: pollDefrag(event.version == 0); break;
    case Occasion::Cycle: runTimedCycle(); break;
  }
  if (timing_ == nullptr) return;
  scheduleScheddUpdate();
  keepCyclesGoing();
}

std::vector<std::size_t> Simulator::jobsThat(const std::function<bool(const LiveJob&)>& test) const {
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < jobs_.size(); ++index) {
    if (jobs_[index] && test(*jobs_[index])) found.push_back(index);
  }
  return found;
}

std::vector<negotiator::IdleJob> Simulator::idleJobs() const {
  return mapEach(waitingJobs(), [this](std::size_t index) -> negotiator::IdleJob {
    const LiveJob& job = *jobs_[index];
    if (job.refusal && (job.refusedIn == cycles_ || !job.wantsSlots()))
      return {index, job.refusal->reason, job.refusal->subject};
    return {index, job.hasRun ? negotiator::IdleReason::Evicted : negotiator::IdleReason::NotArrived};
  });
}

}  // namespace condor_policy::simulate
