#pragma once

#include "explain/eviction/story.h"

namespace condor_policy::eviction {

// How a run ended, as far as the logs and the job's ad tell.
RunVerdict judgeFromLogs(const history::Logs& all, const JobHistory& history, const Run& run);

}  // namespace condor_policy::eviction
