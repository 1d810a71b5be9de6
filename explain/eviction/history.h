#pragma once

#include <vector>

#include "explain/eviction/run.h"

namespace condor_policy::eviction {

// Joins what all the logs say of one id into runs. There is a history for each job that had the id, oldest
// first, and at least one.
std::vector<History> historiesOf(const history::Logs& all, history::JobId job,
                                 const history::JobRecords& records);

}  // namespace condor_policy::eviction
