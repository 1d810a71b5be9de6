// Any job on its way through the transforms: each attribute as an expression over what was submitted.
#pragma once

#include <vector>

#include "engine/schedd/lasting_values.h"
#include "engine/schedd/queue_invariant.h"

namespace condor_policy::schedd {

// The outcomes are those of a run on any job. It adds to `values.varying`.
QueueModel followTransforms(const std::vector<TransformOutcome>& outcomes, const NameSet& leftToSite,
                            LastingValues& values);

}  // namespace condor_policy::schedd
