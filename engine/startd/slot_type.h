// The value of SLOT_TYPE_n: "25%", or "cpus=4, memory=8192, disk=1/4".
#pragma once

#include "engine/startd/slot_plan.h"

namespace condor_policy::startd {

// Fills in the type's shares, and says whether it is refused. The problems that it adds to the plan have no
// `consequence` of a refusal.
void readShares(const pool::Daemon& startd, const pool::Knob& knob, SlotPlan& plan, SlotType& type);

}  // namespace condor_policy::startd
