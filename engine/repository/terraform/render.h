// Terraform's templates: ${} and %{}.
#pragma once

#include "engine/repository/common/output.h"

namespace condor_policy::repository::terraform {

// `variables` is a Map. Any other name is Unknown.
void render(const TracedText& source, const Data& variables, Output& out);

}  // namespace condor_policy::repository::terraform
