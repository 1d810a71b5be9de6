#pragma once

#include "explain/eviction/run.h"

namespace condor_policy::eviction {

// Adds what the history's ad says and its logs do not. An ad has the details of the last run alone, and a
// count of the earlier ones.
void completeFromAd(History& history);

}  // namespace condor_policy::eviction
