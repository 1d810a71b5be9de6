// When the daemons of a running pool do what they do.
#pragma once

#include <cstdint>
#include <optional>

#include "engine/pool/pool.h"
#include "engine/schedd/periodic_policy.h"
#include "engine/simulate/defrag.h"

namespace condor_policy::simulate {

// From a job's exit until the negotiator can see its slot free. The schedd must give the claim up, and the
// startd then waits a second before it sends its ads.
inline constexpr std::int64_t kSecondsUntilSlotIsFree = 2;
// From a job's exit to the next job on its claim, where the history does not show it. No timer lies between.
inline constexpr double kUsualReuseDelay = 0;

// What no knob says. All times are seconds.
struct Habits {
  // For ties, and for the phases of timers.
  std::uint64_t seed = 1;
  // On average.
  double reuseDelay = kUsualReuseDelay;
  // What a job takes to exit once it has been asked to.
  std::int64_t exitTime = 0;
};

struct Timing {
  Habits habits;
  // The least time between two cycles, and the time if no schedd asks for one.
  std::int64_t cycleDelay = 0;
  std::int64_t cycleInterval = 0;
  // The same for the schedd's ads of its submitters.
  std::int64_t scheddDelay = 0;
  std::int64_t scheddInterval = 0;
  bool scheddAsksForCycles = true;
  // How long a claim waits for a job to retire, and the dedicated scheduler keeps one that is idle. With
  // none, for ever.
  std::optional<std::int64_t> claimTimeout;
  std::optional<std::int64_t> unusedClaimTimeout;
  // With none, periodic policy is not evaluated.
  std::optional<std::int64_t> periodicInterval;
  schedd::PeriodicPolicy periodic;
  std::optional<DefragPolicy> defrag;
};

Timing readTiming(const pool::Pool& pool, const Habits& habits);

}  // namespace condor_policy::simulate
