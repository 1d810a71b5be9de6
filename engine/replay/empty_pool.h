// The slots with which a replay starts.
#pragma once

#include "engine/simulate/starting_slots.h"

namespace condor_policy::replay {

// The snapshot's slots with no claim on them, as they would be under `pool` if they were recorded under
// `recordedUnder`; or else those that its machines would have. A machine that `pool` divides in another way
// gets its slots from that config, and keeps what only the machine could tell.
Result<simulate::StartingSlots> emptyPool(const pool::Pool& recordedUnder, const pool::Pool& pool,
                                          const simulate::Snapshot& snapshot, simulate::Startds& startds);

// Keeping up the Child lists of partitionable slots is much of the work of a replay. This takes them out
// unless the policy may read them.
void dropUnreadChildLists(const pool::Pool& pool, std::vector<classad::Ad>& slots);

}  // namespace condor_policy::replay
