// Examples of the negotiator taking a slot from a running job: the solver finds two jobs, and the matchmaker
// confirms that one evicts the other.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/negotiator/choice.h"
#include "engine/prove/negotiator.h"
#include "engine/prove/sample_slot.h"

namespace condor_policy::prove {

// The effective priorities of the two submitters. Lower is better.
inline constexpr double kGoodPriority = 500;
inline constexpr double kBadPriority = 50'000;

struct Contest {
  const Negotiator* negotiator = nullptr;
  const SampleSlot* sample = nullptr;
  negotiator::MatchKind how = negotiator::MatchKind::RankPreemption;
  // The waiting job is a parallel one, and RANK prefers it for that.
  bool isParallel = false;

  // The negotiator's, with the figures that the accountant would supply written into PREEMPTION_REQUIREMENTS.
  negotiator::Policy policy = {};
  // The newcomer's is the worse one in a rank preemption.
  negotiator::Priorities priorities = {};
  // The slot, unclaimed, with its machine in the example's state.
  classad::Ad idle = {};
  classad::Ad running = {};
  classad::Ad waiting = {};
  // What the example needs of the slot, and for how many seconds its job has run.
  classad::Ad slotState = {};
  std::int64_t age = 0;

  // `a job with Owner = "alice"`, "a serial job".
  std::string runningInWords = {};
  std::string waitingInWords = {};
  // " (which has ClockMin = 0)", or empty.
  std::string circumstances = {};

  bool isByRank() const { return how == negotiator::MatchKind::RankPreemption; }
  // RANK or PREEMPTION_REQUIREMENTS.
  const pool::Knob& cause() const;
  Note causeNote() const;

  // What a machine advertises that has no room left, with `jobs` copies of the running job on it: the claimed
  // slots, then any partitionable parent. Their retirement has run out, unless they have only just started.
  struct Load {
    int jobs = 1;
    // Of each dynamic slot; by default, what the two jobs need.
    std::optional<std::int64_t> cores = {};
    bool justStarted = false;
  };
  std::vector<classad::Ad> fullMachine(const Load& load) const;

  // The negotiator's choice for the waiting job.
  negotiator::Choice choose(const std::vector<classad::Ad>& slots) const;
  // The slot's RANK for a job; nothing if it is unknown.
  std::optional<double> rankOf(const classad::Ad& slot, const classad::Ad& job) const;
  // "a job with ... (RANK 70) evicts an ordinary job (RANK 0) from slot1@node"
  std::string describe(std::string_view verb = "evicts") const;
};

// For each sample at most one by rank and one by priority, which hold once retirement has run out. For a
// negotiator that isAssumed(), only a parallel job's. The samples are searched on all cores.
std::vector<std::vector<Contest>> findContests(const Negotiator& negotiator,
                                               const std::vector<const SampleSlot*>& samples);

// Whether there is a winner, beyond doubt, and it evicts a job.
bool evicts(const negotiator::Choice& choice);

}  // namespace condor_policy::prove
