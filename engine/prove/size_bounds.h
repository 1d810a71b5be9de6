// Some sizes of a slot follow from the hardware and yet do not grow with it, as when each core has its slot.
#pragma once

#include "engine/pool/pool.h"
#include "engine/prove/slot_kind.h"

namespace condor_policy::prove {

// Reads the host's config for machines of several sizes, and gives such a resource its amount or its ceiling.
void boundSizes(const pool::Pool& pool, SlotKind& kind);

}  // namespace condor_policy::prove
