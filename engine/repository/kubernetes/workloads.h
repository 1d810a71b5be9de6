// Joins ConfigMaps and Secrets to the containers that mount them.
#pragma once

#include "engine/repository/docker/images.h"
#include "engine/repository/kubernetes/manifests.h"

namespace condor_policy::repository::kubernetes {

// A machine for each container that gets config for HTCondor.
Deployments readWorkloads(Bundle& bundle, docker::Images& images);

}  // namespace condor_policy::repository::kubernetes
