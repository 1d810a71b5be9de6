// What a startd takes its machine to have, from its config and the stated hardware.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/startd/slot_plan.h"

namespace condor_policy::startd {

// `given`, with what it leaves out taken from the host's layout.
Hardware hardwareOf(const pool::Daemon& startd, Hardware given);

// In the order of SlotPlan::resources. One that a program would count has 0, and is `assumed`.
std::vector<MachineResource> machineResources(const pool::Daemon& startd, const Hardware& hardware);

// The names that the daemon's files assign to and that start so, without any subsystem prefix.
std::vector<std::string> assignedKnobs(const pool::Daemon& startd, std::string_view prefix);

}  // namespace condor_policy::startd
