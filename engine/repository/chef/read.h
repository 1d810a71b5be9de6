// Chef: cookbooks, and the roles that use them.
#pragma once

#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"

namespace condor_policy::repository::chef {

// `given` is a Map of attributes and template variables, which outrank the repository's own.
Deployments read(const Tree& tree, const Data& given);

}  // namespace condor_policy::repository::chef
