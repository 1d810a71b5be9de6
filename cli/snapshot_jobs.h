// Puts recorded jobs and those of submit files into one queue.
#pragma once

#include <optional>
#include <vector>

#include "cli/snapshot_files.h"
#include "cli/snapshot_options.h"

namespace condor_policy::cli {

// The scenario must have its pool, its slots and its time.
std::optional<Diagnostic> addJobs(const std::vector<JobFile>& files, Scenario& scenario);

}  // namespace condor_policy::cli
