#pragma once

#include "explain/eviction/story.h"

namespace condor_policy::eviction {

// Says what the evidence leaves open about an eviction, and which commands fetch what would settle it.
void listWhatIsMissing(const LogInquiry& inquiry, const JobHistory& history, const Run& run,
                       RunVerdict& verdict);

}  // namespace condor_policy::eviction
