// Values that a daemon cannot read. A replay that passed over one would call it harmless.
#pragma once

#include <vector>

#include "engine/pool/pool.h"
#include "engine/source/result.h"

namespace condor_policy::replay {

// An error for a value that `played` brings in and that stops a daemon, and else a warning for each policy
// expression that does not parse.
Result<std::vector<Diagnostic>> findBrokenPolicy(const pool::Pool& recordedUnder, const pool::Pool& played);

}  // namespace condor_policy::replay
