#pragma once

#include "engine/solve/answer.h"
#include "engine/solve/encoder.h"
#include "engine/solve/hints.h"

namespace condor_policy::solve {

// `goal` is what the encoder has made of the world's goals.
Answer askZ3(World& world, const Hints& hints, Encoder& encoder, Formula goal);

}  // namespace condor_policy::solve
