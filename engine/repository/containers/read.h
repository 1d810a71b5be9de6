// Charts, manifests, compose files, Dockerfiles and scripts. They are read together because each uses the
// next: an image that a workload runs, or a script that an image runs, is no machine of its own.
#pragma once

#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"

namespace condor_policy::repository::containers {

Deployments read(const Tree& tree, const Data& given);

}  // namespace condor_policy::repository::containers
