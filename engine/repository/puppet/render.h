// EPP templates.
#pragma once

#include "engine/repository/common/data.h"
#include "engine/repository/common/output.h"

namespace condor_policy::repository::puppet {

// `variables` is a Map. A parameter that it lacks has its default, and any other name is Unknown.
void render(const TracedText& source, const Data& variables, Output& out);

}  // namespace condor_policy::repository::puppet
