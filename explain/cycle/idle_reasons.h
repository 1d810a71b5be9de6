#pragma once

#include <string>

#include "engine/negotiator/simulation.h"

namespace condor_policy::cycle {

// Why a job waits, as a clause that reads well after one job or several.
std::string describeIdleReason(const negotiator::IdleJob& idle, const negotiator::Simulation& simulation);

}  // namespace condor_policy::cycle
