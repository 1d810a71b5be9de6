// The policies that daemons evaluate over and over: the startd's for a claim, and the schedd's for a job. Of
// their polls, only the first after a change is made.
#include <algorithm>

#include "engine/negotiator/ads.h"
#include "engine/schedd/job_state.h"
#include "engine/simulate/simulator.h"
#include "engine/source/chance.h"

namespace condor_policy::simulate {
namespace {

// How far ahead a policy is looked at when the job has no end in sight.
constexpr std::int64_t kLookAhead = 86'400;
constexpr int kHeldByStartd = 21;

// When, within its first interval, a daemon's timer fires.
std::int64_t phaseOf(std::string_view daemon, std::int64_t interval, const Habits& habits) {
  return static_cast<std::int64_t>(drawFor(habits.seed, daemon) % static_cast<std::uint64_t>(interval));
}

}  // namespace

void Simulator::schedulePoll(SlotId slot, std::int64_t earliest) {
  const std::int64_t interval = slots_.rulesOf(slot).pollingInterval;
  const std::int64_t phase = phaseOf(negotiator::machineOf(slots_[slot]), interval, timing_->habits);
  const std::int64_t tick = nextTick(earliest, phase, interval);
  scheduleForSlot(slot, std::min(tick, uses_[slot].exitsAt.value_or(tick)), Occasion::SlotPoll);
}

void Simulator::poll(SlotId slot) {
  SlotUse& use = uses_[slot];
  if (!use.job) return;
  if (use.exitsAt && *use.exitsAt <= now()) return evictByPolicy(slot, true);
  LiveJob& job = *jobs_[*use.job];
  startd::Transition transition = slots_.poll(slot);
  // Its retirement may be over as soon as it begins.
  const bool hasChanged =
      transition != startd::Transition::None && transition != startd::Transition::CannotTell;
  if (transition == startd::Transition::Retire) transition = slots_.poll(slot);

  if (transition == startd::Transition::Kill) return evictByPolicy(slot, false);
  if (transition == startd::Transition::CannotTell) observer_.policyUnknown(slots_[slot]);
  if (transition == startd::Transition::Vacate) {
    if (timing_->habits.exitTime == 0) return evictByPolicy(slot, true);
    // A second claim that comes meanwhile gives it no more time.
    if (!use.vacatesFor) {
      use.vacatesFor = causeOfEviction(slot);
      use.exitsAt = now() + timing_->habits.exitTime;
    }
    setRunning(*use.job, false);
  } else if (hasChanged && job.run && !use.vacatesFor) {
    const bool isSuspended = startd::stringIn(slots_[slot], "Activity") == "Suspended";
    if (job.run->since.has_value() == isSuspended) job.ad = schedd::asSuspended(job.ad, isSuspended, now());
    setRunning(*use.job, !isSuspended);
  }
  if (hasChanged) return schedulePoll(slot, now() + 1);

  const std::optional<std::int64_t> exit = exitTimeOf(job);
  const std::int64_t horizon = exit.value_or(now() + kLookAhead);
  const std::optional<std::int64_t> change =
      slots_.current(slot).nextChange(slots_.rulesOf(slot), context_, horizon);
  // Another node's suspension may put off the exit of a parallel job.
  if (change || !exit || job.nodes > 1) schedulePoll(slot, std::max(now() + 1, change.value_or(horizon)));
}

RunEnding Simulator::causeOfEviction(SlotId slot) {
  const startd::Slot& state = slots_.current(slot);
  if (state.putsJobOnHold()) return RunEnding::StartdHold;
  if (state.preemptWasTrue()) return RunEnding::StartdPreempt;
  const auto waiting = waitingClaims_.find(slot);
  return waiting != waitingClaims_.end() ? waiting->second.cause : RunEnding::Drain;
}

void Simulator::evictByPolicy(SlotId slot, bool isGraceful) {
  const startd::Slot& state = slots_.current(slot);
  const RunEnding cause = uses_[slot].vacatesFor ? *uses_[slot].vacatesFor : causeOfEviction(slot);
  const std::size_t job = *uses_[slot].job;
  if (cause != RunEnding::StartdHold) return evict(slot, cause, isGraceful);
  const classad::Ad own = startd::withPolicy(slots_.rulesOf(slot), state.ad());
  const classad::Value subcode = classad::evaluateAttribute("WANT_HOLD_SUBCODE", own, &state.job(), context_);
  evict(slot, cause, isGraceful);
  stop(job, cause);
  hold(job, kHeldByStartd, static_cast<int>(subcode.toInteger().value_or(0)));
}

// The shadow's timer starts with the run.
void Simulator::scheduleReview(std::size_t index, std::int64_t earliest) {
  const LiveJob& job = *jobs_[index];
  const std::int64_t interval = *timing_->periodicInterval;
  const std::int64_t once = job.run ? job.run->executesAt : phaseOf("schedd", interval, timing_->habits);
  const std::int64_t first = job.run ? std::max(earliest, once + 1) : earliest;
  events_.add(nextTick(first, once, interval), Occasion::JobReview, index, job.version);
}

void Simulator::review(std::size_t index) {
  LiveJob& job = *jobs_[index];
  const std::optional<schedd::PeriodicDecision> decision = timing_->periodic.decide(job.ad, context_);
  if (!decision) {
    const std::optional<std::int64_t> exit = exitTimeOf(job);
    const std::int64_t horizon = exit.value_or(now() + kLookAhead);
    const std::optional<std::int64_t> change = timing_->periodic.nextChange(job.ad, context_, horizon);
    if (change || !exit) scheduleReview(index, change.value_or(horizon));
    return;
  }
  const RunEnding cause = decision->isSystems ? RunEnding::SystemPolicy : RunEnding::JobPolicy;
  switch (decision->action) {
    case schedd::PeriodicDecision::Action::Remove: return leaveQueue(index, cause);
    case schedd::PeriodicDecision::Action::Hold:
      stop(index, cause);
      return hold(index, decision->code, decision->subcode);
    case schedd::PeriodicDecision::Action::Vacate:
      for (const SlotId slot : job.slots) uses_[slot].isClosing = true;
      stop(index, cause);
      return enqueue(index);
    case schedd::PeriodicDecision::Action::Release:
      job.onHold = false;
      job.ad = schedd::asReleased(job.ad, now());
      enqueue(index);
      reschedule(index);
      return askForCycle();
  }
}

}  // namespace condor_policy::simulate
