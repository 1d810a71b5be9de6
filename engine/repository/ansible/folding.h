// Makes one deployment of the hosts that get the same text, and names it.
#pragma once

#include <string>
#include <vector>

#include "engine/repository/ansible/variants.h"

namespace condor_policy::repository::ansible {

// Hosts that have the same groups and the same variables, but for those that say how to reach them.
std::vector<std::vector<const InventoryHost*>> likeHosts(const AnsibleSite& site);

// `name` is for hosts that no group describes. `origin` is "site.yml" or "the role in roles/condor".
Deployments fold(std::vector<HostRun> runs, const AnsibleSite& site, const std::string& name,
                 const std::string& origin);

// Keeps only one installation of what no host takes, and none of what some host does.
void dropRepeatedDormant(Deployments& deployments);

}  // namespace condor_policy::repository::ansible
