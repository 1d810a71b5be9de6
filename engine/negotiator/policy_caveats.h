#pragma once

#include "engine/negotiator/simulation.h"

namespace condor_policy::negotiator {

// Adds to a finished simulation what its policies assume, and the settings of theirs that it has ignored.
void addPolicyCaveats(const pool::Pool& pool, Simulation& simulation);

}  // namespace condor_policy::negotiator
