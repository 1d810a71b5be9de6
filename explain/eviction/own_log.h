#pragma once

#include "explain/eviction/story.h"

namespace condor_policy::eviction {

// What the submit machine's record of a run settles: its events, or its shadow's or schedd's lines.
RunVerdict judgeFromEvents(const JobHistory& history, const Run& run);

// Every cause for which a release without eviction codes logs a bare eviction.
Causes uncodedCauses(const JobHistory& history, const Run& run);

}  // namespace condor_policy::eviction
