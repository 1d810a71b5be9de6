// A job's runs, from the moment that it has its slots, and the ways in which it stops being idle or running.
#include <algorithm>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/schedd/job_state.h"
#include "engine/simulate/simulator.h"

namespace condor_policy::simulate {

void Simulator::beginRun(std::size_t index) {
  LiveJob& job = *jobs_[index];
  // A deferred job waits on its slot.
  const std::int64_t deferredTo =
      std::min<std::int64_t>(negotiator::integerIn(job.ad, "DeferralTime").value_or(0), INT64_MAX / 4);
  const std::int64_t executesAt = std::max(now() + job.plan.setup, deferredTo);
  job.run = {.executesAt = executesAt, .since = executesAt};
  job.ad = schedd::asRunning(job.ad, job.plan.usage, slots_[job.slots.front()], now(), executesAt);
  ++runningJobs_;
  hopefulRuns_ += job.isHopeful() ? 1 : 0;
  if (!std::exchange(job.hasRun, true)) noteProgress();
  for (const SlotId slot : job.slots) {
    const startd::ClaimRules& rules = slots_.rulesOf(slot);
    slots_.edit(slot, [&](startd::Slot& state) { state.measure(job.ad, rules, context_); });
    if (slots_.current(slot).mayAct(rules)) schedulePoll(slot, now() + 1);
  }
  reschedule(index);
}

// Stops or resumes its work, while it keeps its slots.
void Simulator::setRunning(std::size_t index, bool isRunning) {
  std::optional<PresentRun>& run = jobs_[index]->run;
  if (!run || run->since.has_value() == isRunning) return;
  if (!isRunning) run->worked += std::max<std::int64_t>(0, now() - *run->since);
  run->since = isRunning ? std::optional(std::max(now(), run->executesAt)) : std::nullopt;
  reschedule(index);
}

std::optional<std::int64_t> Simulator::exitTimeOf(const LiveJob& job) const {
  if (!job.run || !job.run->since || !job.plan.work) return std::nullopt;
  return std::max(now(), *job.run->since + *job.plan.work - job.savedWork - job.run->worked);
}

// In place of whatever was due for the job in its last state.
void Simulator::reschedule(std::size_t index) {
  LiveJob& job = *jobs_[index];
  ++job.version;
  if (const std::optional<std::int64_t> exit = exitTimeOf(job))
    events_.add(*exit, Occasion::JobExit, index, job.version);
  if (job.hasPeriodicPolicy) scheduleReview(index, now() + 1);
}

void Simulator::endRun(std::size_t index, RunEnding ending, bool isGraceful) {
  LiveJob& job = *jobs_[index];
  const PresentRun run = *std::exchange(job.run, std::nullopt);
  --runningJobs_;
  hopefulRuns_ -= job.isHopeful() ? 1 : 0;
  const std::int64_t done =
      job.savedWork + run.worked + std::max<std::int64_t>(0, now() - run.since.value_or(now()));
  std::int64_t saved = job.savedWork;
  if (job.plan.savesWhenEvicted && isGraceful) {
    saved = done;
  } else if (job.plan.checkpointInterval > 0) {
    saved = std::max(saved, done - done % job.plan.checkpointInterval);
  }
  const std::int64_t from = std::min(run.executesAt, now());
  const std::int64_t lost = ending == RunEnding::Completed ? 0 : now() - from - (saved - job.savedWork);
  observer_.runEnded({index, from, now(), lost, ending});
  if (std::exchange(job.savedWork, saved) < saved) {
    job.runsLost = 0;
    noteProgress();
  } else {
    ++job.runsLost;
    ++runsLost_;
    lastStir_ = now();
  }
  while (!job.slots.empty()) leaveSlot(job.slots.back());
  if (ending == RunEnding::Completed) return;
  job.ad = schedd::asIdleAgain(job.ad, now());
  reschedule(index);
}

// By the schedd, which keeps the claims for other jobs. The job is left in no queue.
void Simulator::stop(std::size_t index, RunEnding cause) {
  LiveJob& job = *jobs_[index];
  if (job.run) endRun(index, cause, true);
  while (!job.slots.empty()) leaveSlot(job.slots.back());
  while (!job.promised.empty()) dropWaitingClaim(job.promised.back(), "the job stopped waiting for it");
  dequeue(index);
}

void Simulator::leaveQueue(std::size_t index, RunEnding ending) {
  // Nothing will come of what it might save.
  jobs_[index]->plan.savesWhenEvicted = false;
  stop(index, ending);
  observer_.jobLeft(index, now(), ending == RunEnding::Completed);
  parallelPlans_.erase(index);
  jobs_[index].reset();
  --liveJobs_;
  noteProgress();
}

// Of a job that has been stopped.
void Simulator::hold(std::size_t index, int code, int subcode) {
  LiveJob& job = *jobs_[index];
  job.onHold = true;
  job.ad = schedd::asHeld(job.ad, code, subcode, now());
  observer_.jobHeld(index);
  reschedule(index);
}

}  // namespace condor_policy::simulate
