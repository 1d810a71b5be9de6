// Shows a change to a transform, a submit requirement or a route by a job that comes out differently.
#pragma once

#include "explain/diff/difference.h"

namespace condor_policy::diff {

// Gives a behaviour to each such change that has none. An example has been run on both sides.
void addJobExamples(const pool::Pool& before, const pool::Pool& after, Difference& difference);

}  // namespace condor_policy::diff
