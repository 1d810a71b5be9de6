#pragma once

#include <vector>

#include "engine/history/run.h"

namespace condor_policy::history {

// Adds what the history's ad says and its logs do not. An ad has the details of the last run alone, and a
// count of the earlier ones.
void completeFromAd(JobHistory& history);

// The same for the ads that the shadow writes at the end of each run (condor_history -epochs), in any order.
void completeFromEpochs(JobHistory& history, std::vector<const JobAd*> epochs);

}  // namespace condor_policy::history
