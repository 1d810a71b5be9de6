// Compose files.
#pragma once

#include "engine/repository/docker/images.h"

namespace condor_policy::repository::docker {

// A machine for each service that configures HTCondor.
Deployments readComposeFiles(Images& images, const Data& given);

// The lines NAME=value of a file, as a Map. With `unquotes`, quotes and comments count as in a shell.
Data readVariableFile(const Tree& tree, const std::string& path, bool unquotes);

}  // namespace condor_policy::repository::docker
