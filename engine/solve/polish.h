#pragma once

#include <optional>

#include "engine/solve/answer.h"
#include "engine/solve/hints.h"
#include "engine/solve/world.h"

namespace condor_policy::solve {

// Makes a satisfying assignment as ordinary as it can be, completes the ads and replays the conditions in
// them. Nothing if they do not hold there.
std::optional<Witness> makeWitness(World& world, const Hints& hints, Assignment assignment);

}  // namespace condor_policy::solve
