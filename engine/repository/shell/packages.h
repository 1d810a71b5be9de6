// RPM spec files and Makefiles, for where they install files.
#pragma once

#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"

namespace condor_policy::repository::shell {

// A machine for each package of a spec file, and for each `install` target of a Makefile.
Deployments readPackages(const Tree& tree, const Data& given);

}  // namespace condor_policy::repository::shell
