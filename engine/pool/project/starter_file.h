#pragma once

#include <string>

#include "engine/pool/pool.h"

namespace condor_policy::project {

// The text of a project file for `folder` that lists these hosts, with the other keys as commented examples.
std::string starterFile(const pool::Pool& pool, const std::string& folder);

}  // namespace condor_policy::project
