#pragma once

#include "explain/eviction/replay.h"

namespace condor_policy::eviction {

// Finds which of the submit host's SYSTEM_PERIODIC_* policies fired. The log does not name it, so it is
// known by its expression, its reason and its subcode.
void citeSystemPolicy(const pool::Pool& pool, const JobHistory& history, const RunReplay& replay,
                      RunVerdict& verdict);

// Quotes the rule from the job's ad.
void citeJobPolicy(const JobHistory& history, const RunReplay& replay, RunVerdict& verdict);

}  // namespace condor_policy::eviction
