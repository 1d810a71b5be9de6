// The value of SLOT_TYPE_n: "25%", or "cpus=4, memory=8192, disk=1/4".
#pragma once

#include <vector>

#include "engine/startd/slot_plan.h"

namespace condor_policy::startd {

// Fills in the type's shares, and says whether it is refused. The problems have no `consequence` of a
// refusal.
std::vector<PlanProblem> readShares(const pool::Knob& knob, const std::vector<MachineResource>& resources,
                                    CondorVersion version, SlotType& type);

}  // namespace condor_policy::startd
