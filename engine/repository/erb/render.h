// ERB templates.
#pragma once

#include "engine/repository/common/data.h"
#include "engine/repository/common/output.h"
#include "engine/repository/erb/syntax.h"

namespace condor_policy::repository::erb {

// As Puppet renders it. `variables` is a Map; any other name is Unknown.
void render(const TracedText& source, const Data& variables, Output& out);

Result<RubySyntax> parseTemplate(const TracedText& source, Trim trim);

}  // namespace condor_policy::repository::erb
