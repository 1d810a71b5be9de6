#pragma once

#include "explain/eviction/story.h"

namespace condor_policy::eviction {

// How a run ended, as far as the logs and the job's ad tell.
Verdict judgeFromLogs(const history::Logs& all, const History& history, const Run& run);

}  // namespace condor_policy::eviction
