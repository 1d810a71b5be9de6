// Puts recorded jobs and those of submit files into one queue.
#pragma once

#include <optional>
#include <vector>

#include "engine/simulate/inputs/loaded_snapshot.h"

namespace condor_policy::simulate {

// "alice" for jobs/alice.sub, so that two files are two users.
std::string ownerOfSubmitFile(const SourceFile& file);

// The scenario must have its pool, its slots and its time.
std::optional<Diagnostic> addJobs(const std::vector<JobFile>& files, LoadedSnapshot& scenario);

}  // namespace condor_policy::simulate
