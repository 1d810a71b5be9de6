// Gives files that are named on their own the hosts that they have in their repository.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/pool/project/project_file.h"

namespace condor_policy::project {

// The hosts that read any of `paths`, and the others of their pools, found from the folder of `project` or
// else the root of the repository. Its namedFiles are the paths. Nothing unless all are files under one such
// root.
std::optional<Result<pool::Layout>> layoutAround(const std::vector<std::string>& paths,
                                                 const Project& project, Sources& sources);

}  // namespace condor_policy::project
