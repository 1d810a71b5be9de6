// What the schedd does to a job as it arrives.
#pragma once

#include <vector>

#include "engine/schedd/jobs.h"

namespace condor_policy::schedd {

// Warnings of each job transform that may apply, and failing that, of each submit requirement that the job
// fails.
std::vector<Diagnostic> checkArrival(const classad::Ad& job, const pool::Daemon& schedd, std::int64_t now);

}  // namespace condor_policy::schedd
