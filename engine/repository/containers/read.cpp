#include "engine/repository/containers/read.h"

#include <iterator>

#include "engine/repository/docker/compose.h"
#include "engine/repository/kubernetes/read.h"
#include "engine/repository/shell/packages.h"
#include "engine/repository/shell/script.h"

namespace condor_policy::repository::containers {

Deployments read(const Tree& tree, const Data& given) {
  docker::Images images(tree, given);
  Deployments all = docker::readComposeFiles(images, given);
  const auto add = [&all](Deployments more) { std::move(more.begin(), more.end(), std::back_inserter(all)); };
  add(kubernetes::read(images, given));
  add(images.startTheRest());
  add(shell::readPackages(tree, given));
  add(shell::readScripts(tree, given, images.scripts()));
  return all;
}

}  // namespace condor_policy::repository::containers
