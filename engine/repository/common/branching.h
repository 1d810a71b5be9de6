// Fits a template's open conditions to a config file, whose branches can hold only whole statements.
#pragma once

#include <vector>

#include "engine/repository/common/output.h"

namespace condor_policy::repository {

// A choice between whole statements becomes a branch. One that lies within a statement becomes a hole, and
// one that ends a statement takes the statement's start into each arm. Dormant arms go to the end.
config::RenderedText withBranches(const std::vector<Output::Event>& events);

}  // namespace condor_policy::repository
