#include "engine/repository/readers.h"

#include <algorithm>

#include "engine/repository/ansible/read.h"
#include "engine/repository/chef/read.h"
#include "engine/repository/cloud_init/read.h"
#include "engine/repository/docker/compose.h"
#include "engine/repository/kubernetes/read.h"
#include "engine/repository/puppet/read.h"
#include "engine/repository/shell/packages.h"
#include "engine/repository/shell/script.h"
#include "engine/repository/terraform/read.h"

namespace condor_policy::repository {

Deployments readDeployments(const Tree& tree, const Data& given) {
  Deployments all;
  const auto add = [&all](Deployments more) { std::ranges::move(more, std::back_inserter(all)); };
  for (const auto read : {ansible::read, cloud_init::read, terraform::read, puppet::read, chef::read})
    add(read(tree, given));
  // Each of these uses the next: an image that a workload runs, or a script that an image runs, is no machine
  // of its own.
  docker::Images images(tree, given);
  add(docker::readComposeFiles(images, given));
  add(kubernetes::read(images, given));
  add(images.startTheRest());
  add(shell::readPackages(tree, given));
  add(shell::readScripts(tree, given, images.scripts()));
  return all;
}

}  // namespace condor_policy::repository
