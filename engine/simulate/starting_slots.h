#pragma once

#include <string>
#include <vector>

#include "engine/simulate/simulation.h"
#include "engine/simulate/startds.h"

namespace condor_policy::simulate {

struct StartingSlots {
  std::vector<classad::Ad> slots;
  std::vector<std::string> assumptions;
  std::vector<Diagnostic> warnings;
};

// The snapshot's own slots with the pool's overrides laid over them, or those that its machines would have.
Result<StartingSlots> startingSlots(const pool::Pool& pool, const Snapshot& snapshot, Startds& startds);

}  // namespace condor_policy::simulate
