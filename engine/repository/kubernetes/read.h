// Helm charts, Kubernetes manifests and kustomize's generators.
#pragma once

#include "engine/repository/docker/images.h"

namespace condor_policy::repository::kubernetes {

Deployments read(docker::Images& images, const Data& given);

}  // namespace condor_policy::repository::kubernetes
