// Reads the jobs that `job` is asked about, and sends them on their journeys.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/simulate/inputs/snapshot_jobs.h"
#include "explain/job/journey.h"

namespace condor_policy::explanation {

// Adds to `files.jobFiles`. The ads are taken as they are: a transform may act on what they lack.
std::optional<Diagnostic> readJobsAsGiven(Sources& sources, const std::vector<std::string>& paths,
                                          CondorVersion version, simulate::SnapshotFiles& files);

struct SubmissionChoices {
  // A job or a cluster, if not all.
  std::optional<std::string> job;
  std::optional<std::string> owner;
  bool namesHost = false;
};

// The result is what had to be assumed. Warnings go to `files`.
Result<std::vector<std::string>> submitJobs(const pool::Pool& pool, schedd::SubmitContext submitter,
                                            const SubmissionChoices& choices, simulate::SnapshotFiles& files,
                                            Journeys& journeys);

}  // namespace condor_policy::explanation
