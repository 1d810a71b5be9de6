// Puts recorded jobs and those of submit files into one queue.
#pragma once

#include <optional>
#include <vector>

#include "cli/snapshot_files.h"
#include "cli/snapshot_options.h"

namespace condor_policy::cli {

// "alice" for jobs/alice.sub, so that two files are two users.
std::string ownerOfSubmitFile(const SourceFile& file);

// The scenario must have its pool, its slots and its time.
std::optional<Diagnostic> addJobs(const std::vector<JobFile>& files, Scenario& scenario);

// The job that explain is asked about, as findIdleJob() would choose it, if that is one of Scenario::kept.
const explanation::KeptJob* findKeptJob(const Scenario& scenario, const std::optional<std::string>& name);

}  // namespace condor_policy::cli
