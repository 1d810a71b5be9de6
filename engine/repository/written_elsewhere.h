// Finds the settings that a repository makes in ways that we do not follow.
#pragma once

#include <vector>

#include "engine/repository/common/tree.h"
#include "engine/repository/loose_hosts.h"

namespace condor_policy::repository {

// A macro that a host's files use may be written by a program nearby, or left to each site by a README. For
// each such file the host gets a part from elsewhere that may set just those names.
void addWrittenElsewhere(std::vector<PlacedHost>& hosts, const Tree& tree);

}  // namespace condor_policy::repository
