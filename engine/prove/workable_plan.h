#pragma once

#include <cstdint>

#include "engine/pool/host.h"
#include "engine/startd/slot_plan.h"

namespace condor_policy::prove {

inline constexpr std::int64_t kMiBPerCore = 4096;

startd::Hardware statedHardware(const pool::Host& host);

// The startd's slots on a machine that is large enough for them. The policy is worth checking even if none
// is, so the plan then has one stand-in slot and is not known().
startd::SlotPlan workablePlan(const pool::Daemon& startd, const startd::SlotPlan& stated);

}  // namespace condor_policy::prove
