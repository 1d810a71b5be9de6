#pragma once

#include <optional>

#include "engine/pool/pool.h"
#include "engine/prove/proof.h"
#include "explain/match/explanation.h"

namespace condor_policy::explanation {

// What `explain` says of the counterexample's ads, if the negotiator has a part in it.
std::optional<Explanation> replay(const pool::Pool& pool, const prove::Counterexample& counterexample);

}  // namespace condor_policy::explanation
