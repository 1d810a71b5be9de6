#pragma once

#include "engine/history/run.h"

namespace condor_policy::history {

// Adds what the history's ad says and its logs do not. An ad has the details of the last run alone, and a
// count of the earlier ones.
void completeFromAd(JobHistory& history);

}  // namespace condor_policy::history
