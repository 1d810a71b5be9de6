// Brings every kind of history to one form: an ad for each job, as condor_history prints it.
#pragma once

#include <string>
#include <vector>

#include "engine/replay/workload.h"

namespace condor_policy::replay {

// Ours, not HTCondor's: the ad was made from an event log.
inline constexpr classad::Name kMadeFromLog = "_MadeFromLog";

// A job may have several. The files and the warnings go into `workload`.
Result<std::vector<classad::Ad>> readHistoryAds(const std::vector<std::string>& paths, Sources& sources,
                                                CondorVersion syntax, Workload& workload);

}  // namespace condor_policy::replay
