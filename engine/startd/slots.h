// Slot ads made from a config.
//
//   const SlotPlan plan = planSlots(startd, spec.hardware);
//   const std::vector<Ad> slots = makeSlots(startd, plan, spec.machineNames(), now);
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/startd/clock.h"
#include "engine/startd/slot_plan.h"

namespace condor_policy::startd {

// The planned slots of each machine in turn, as the startd would publish them: long idle, with no load and
// nobody at the keyboard, and Unclaimed unless IS_OWNER is true. All machines share the attributes but the
// names. What only the machine can tell, such as HasDocker and OpSysMajorVer, is Unknown.
std::vector<classad::Ad> makeSlots(const pool::Daemon& startd, const SlotPlan& plan,
                                   const std::vector<std::string>& machines, std::int64_t now = kDefaultNow);

}  // namespace condor_policy::startd
