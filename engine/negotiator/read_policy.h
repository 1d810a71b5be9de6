#pragma once

#include "engine/negotiator/policy.h"
#include "engine/pool/pool.h"

namespace condor_policy::negotiator {

// To cite an expression's line, ask the same daemon for the knob: its tree is the one in the policy.
Policy readPolicy(const pool::Daemon& negotiator);
// Of the pool's first negotiator, or else the built-in defaults.
Policy readPolicy(const pool::Pool& pool);

ScheddPolicy readScheddPolicy(const pool::Daemon& schedd);

}  // namespace condor_policy::negotiator
