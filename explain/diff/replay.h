#pragma once

#include "engine/simulate/simulation.h"
#include "explain/diff/difference.h"

namespace condor_policy::diff {

// Recorded slots have the policy of the day when they were dumped. This gives one side's pool with the knobs
// that differ as overrides, which outrank the ads.
Result<pool::Pool> withChangedPolicy(const pool::Pool& pool, const pool::Host* HostPair::*side,
                                     const Difference& difference);

struct Cycles {
  simulate::Simulation before;
  simulate::Simulation after;
};

Replay compareCycles(const Cycles& cycles, const simulate::Snapshot& snapshot);

}  // namespace condor_policy::diff
