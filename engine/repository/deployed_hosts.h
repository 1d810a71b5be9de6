// Makes hosts of what the deployment tools install.
#pragma once

#include <vector>

#include "engine/repository/loose_hosts.h"
#include "engine/repository/readers.h"

namespace condor_policy::repository {

struct DeployedHosts {
  std::vector<PlacedHost> hosts;
  Placements placed;
  // Templates that go we know not where, with the variables of their role or module.
  Renderings unplaced;
};

DeployedHosts deployedHosts(const Tree& tree, const Data& given);

}  // namespace condor_policy::repository
