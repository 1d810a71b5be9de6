#pragma once

#include <string>

#include "engine/match/simulation.h"

namespace condor_policy::cycle {

// Why a job waits, as a clause that reads well after one job or several.
std::string describeIdleReason(const match::IdleJob& idle, const match::Simulation& simulation);

}  // namespace condor_policy::cycle
