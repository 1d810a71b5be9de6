#pragma once

#include "engine/simulate/simulation.h"

namespace condor_policy::simulate {

// Adds to a finished simulation what its policies assume, and the settings of theirs that it has ignored.
void addPolicyCaveats(const pool::Pool& pool, const Snapshot& snapshot, Simulation& simulation);

}  // namespace condor_policy::simulate
