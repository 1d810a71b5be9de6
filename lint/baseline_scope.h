// Which entries of a baseline a run can say anything about.
#pragma once

#include <vector>

#include "lint/baseline.h"
#include "lint/rule.h"

namespace condor_policy::lint {

// The entries that none of `findings` stands for, and that the run did not look for: their rule was not
// among those `selected`, their file was not read, or their line still stands and may matter to a host or a
// daemon that was not given.
std::vector<Baseline::AcceptedFinding> entriesNotLookedAt(
    const Baseline& baseline, const std::vector<Baseline::AcceptedFinding>& findings, const pool::Pool& pool,
    const Rules& selected, const Coverage& coverage);

}  // namespace condor_policy::lint
