#pragma once

#include <string_view>

#include "engine/classad/ad.h"
#include "engine/pool/pool.h"

namespace condor_policy::eviction {

// The form of a startd's knob that holds for the slot of this name: SLOT_TYPE_2_PREEMPT, or PREEMPT.
// `recorded` is the slot's ad, or null. If the slot's type cannot be told, it is the general form.
const pool::Knob& knobOfSlot(const pool::Daemon& startd, std::string_view slot, const classad::Ad* recorded,
                             std::string_view name);

}  // namespace condor_policy::eviction
