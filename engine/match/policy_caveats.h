#pragma once

#include "engine/match/simulation.h"

namespace condor_policy::match {

// Adds to a finished simulation what its policies assume, and the settings of theirs that it has ignored.
void addPolicyCaveats(const pool::Pool& pool, Simulation& simulation);

}  // namespace condor_policy::match
