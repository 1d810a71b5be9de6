// Ansible playbooks and roles, followed and never run.
#pragma once

#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"

namespace condor_policy::repository::ansible {

// One for each playbook and set of hosts that get the same text, and for each role that no playbook uses.
// `given` ranks as extra variables do.
Deployments read(const Tree& tree, const Data& given);

}  // namespace condor_policy::repository::ansible
