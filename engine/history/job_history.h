#pragma once

#include <vector>

#include "engine/history/run.h"

namespace condor_policy::history {

// Joins what all the logs say of one id into runs. There is a history for each job that had the id, oldest
// first, and at least one.
std::vector<JobHistory> historiesOf(const Logs& all, JobKey job, const JobRecords& records);

}  // namespace condor_policy::history
