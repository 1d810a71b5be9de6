#pragma once

#include <string_view>

#include "engine/replay/workload.h"

namespace condor_policy::replay {

// What one ad of a history says of its job, but for its user and group. The error is why the job is skipped,
// as in Workload::skipped.
Result<PastJob, std::string_view> readPastJob(const classad::Ad& ad);

// It was written at the end of one run, and its JobStatus says nothing.
bool isEpochAd(const classad::Ad& ad);

}  // namespace condor_policy::replay
