#pragma once

#include "engine/history/run.h"

namespace condor_policy::history {

// Finds each run's last checkpoint, and shares among the runs that have no times of their own what the job's
// ad says was never committed. Run::unsavedSeconds() then has the result.
void workOutUnsavedTime(JobHistory& history);

}  // namespace condor_policy::history
