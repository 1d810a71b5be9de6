// What a replay cannot know, and what it takes in its place.
#pragma once

#include <vector>

#include "engine/replay/replay.h"

namespace condor_policy::replay {

// As they were submitted, from all over the history.
std::vector<classad::Ad> sampleOfJobs(const Workload& workload);

// See Hindsight::endedByChangedPolicy.
std::vector<std::size_t> countEndedByChangedPolicy(const Workload& workload, const pool::Pool& present,
                                                   const pool::Pool& proposed);

simulate::Caveats caveatsOfReplay(const Workload& workload, const simulate::LoadedSnapshot& loaded,
                                  const pool::Pool* proposed, const ReplayOptions& options,
                                  const Hindsight& hindsight);

}  // namespace condor_policy::replay
