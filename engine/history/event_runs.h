#pragma once

#include <vector>

#include "engine/history/run.h"

namespace condor_policy::history {

// The runs that a job's events tell of, oldest first, with a history for each submission. An event that is in
// several logs counts once.
std::vector<JobHistory> historiesFromEvents(const Logs& all, JobKey job, const std::vector<JobEvent>& events);

}  // namespace condor_policy::history
