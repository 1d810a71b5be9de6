// What the statements that have a keyword do to the job.
#pragma once

#include "engine/schedd/transform_run.h"

namespace condor_policy::schedd {

// The step comes with its value expanded.
void carryOut(TransformStep& step, TransformState& state, CondorVersion version, bool isAnyJob);

}  // namespace condor_policy::schedd
