#pragma once

#include <string>

#include "engine/simulate/simulation.h"

namespace condor_policy::cycle {

// Why a job waits, as a clause that reads well after one job or several.
std::string describeIdleReason(const negotiator::IdleJob& idle, const simulate::Simulation& simulation);

}  // namespace condor_policy::cycle
