#pragma once

#include <functional>

#include "explain/eviction/replay.h"

namespace condor_policy::eviction {

CitedSetting cite(const pool::Daemon& daemon, const pool::Knob& knob);

// For a condition that the logs show to have been true: marks the clause that made it so and gives the values
// that it read, as far as `evaluate` can replay them. `knob` is null for one from the job's ad.
void markTrueClause(CitedSetting& setting, const pool::Knob* knob, const classad::Expr& condition,
                    const RunReplay& replay,
                    const std::function<classad::Trace(const classad::Expr&)>& evaluate);

}  // namespace condor_policy::eviction
