#pragma once

#include "explain/eviction/story.h"

namespace condor_policy::eviction {

// What the submit host's record of a run settles: its events, or its shadow's or schedd's lines.
RunVerdict judgeFromEvents(const JobHistory& history, const Run& run);

// The same for a hold, a removal or a failure of a job that was not running.
RunVerdict judgeAct(const JobHistory& history, const history::JobEvent& event);

// Every cause for which a release without eviction codes logs a bare eviction.
Causes uncodedCauses(const JobHistory& history, const Run& run);

}  // namespace condor_policy::eviction
