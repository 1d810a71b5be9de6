// Follows a Dockerfile.
#pragma once

#include "engine/repository/docker/images.h"

namespace condor_policy::repository::docker {

Container buildImage(const BuildRequest& request, Images& images);

}  // namespace condor_policy::repository::docker
