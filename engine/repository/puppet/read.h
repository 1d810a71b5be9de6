// Puppet: a control repository, or modules on their own.
#pragma once

#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"

namespace condor_policy::repository::puppet {

// `given` is a Map of variables and Hiera keys, which outrank the repository's own.
Deployments read(const Tree& tree, const Data& given);

}  // namespace condor_policy::repository::puppet
