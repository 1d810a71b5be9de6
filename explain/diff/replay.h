#pragma once

#include "engine/match/simulation.h"
#include "explain/diff/difference.h"

namespace condor_policy::diff {

struct Cycles {
  match::Simulation before;
  match::Simulation after;
};

// One cycle under each pool. Recorded slots have the policy of the day when they were dumped, so on each side
// the knobs that differ are put into them.
Result<Cycles> runBothCycles(const pool::Pool& before, const pool::Pool& after, const Difference& difference,
                             const match::Snapshot& snapshot);

Replay compareCycles(const Cycles& cycles, const match::Snapshot& snapshot);

}  // namespace condor_policy::diff
