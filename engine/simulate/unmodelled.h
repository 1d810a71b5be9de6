// The knobs that a site sets, that a daemon reads, and that the engine does not model.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/facts/policy.h"
#include "engine/pool/host.h"

namespace condor_policy::simulate {

struct UnmodelledKnob {
  const pool::Knob* knob;
  facts::Bearing bearing;

  // That the answer ignores it.
  Diagnostic warning() const;
};

// Those that, with their values, may have one of these effects.
std::vector<UnmodelledKnob> unmodelledKnobs(const pool::Daemon& daemon, std::uint8_t effects);

}  // namespace condor_policy::simulate
