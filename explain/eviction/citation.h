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

// Finds which of the submit host's SYSTEM_PERIODIC_* policies fired. The log does not name it, so it is
// known by its expression, its reason and its subcode.
void citeSystemPolicy(const pool::Pool& pool, const JobHistory& history, const RunReplay& replay,
                      RunVerdict& verdict);

// Quotes the rule from the job's ad.
void citeJobPolicy(const JobHistory& history, const RunReplay& replay, RunVerdict& verdict);

}  // namespace condor_policy::eviction
