#pragma once

#include <vector>

#include "explain/cycle/summary.h"

namespace condor_policy::cycle {

// How full each machine is when the simulation ends.
std::vector<MachineLoad> measureMachines(const simulate::Simulation& simulation);

}  // namespace condor_policy::cycle
