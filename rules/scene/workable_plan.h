#pragma once

#include <cstdint>

#include "engine/pool/host.h"
#include "engine/startd/slot_plan.h"

namespace condor_policy::scene {

inline constexpr std::int64_t kMiBPerCore = 4096;

// The startd's slots on a machine that is large enough for them. The policy is worth checking even if none
// is, so the plan then has one stand-in slot and is not known().
startd::SlotPlan workablePlan(const pool::Daemon& startd);

}  // namespace condor_policy::scene
