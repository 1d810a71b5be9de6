// Terraform modules, evaluated as far as their files allow.
#pragma once

#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"

namespace condor_policy::repository::terraform {

// One for each resource or other block that holds configuration, user data or a start-up script. `given`
// outranks the variables' defaults and the tfvars files.
Deployments read(const Tree& tree, const Data& given);

}  // namespace condor_policy::repository::terraform
