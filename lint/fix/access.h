#pragma once

#include <optional>
#include <string>

#include "engine/pool/host.h"

namespace condor_policy::lint {

// How the change of a knob between two readings may let someone do more than before: "ALLOW_WRITE gains *".
// It errs on the side of saying so.
std::optional<std::string> howAccessWidens(const pool::Daemon& before, const pool::Daemon& after,
                                           const std::string& knob);

}  // namespace condor_policy::lint
