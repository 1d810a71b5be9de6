// Finds and reads the logs for `why`.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "engine/history/records.h"
#include "engine/pool/pool.h"

namespace condor_policy::cli {

// With no paths, from where the pool's configuration puts its logs. It is an error if no file is a log, or
// none has the job; the warnings are then printed.
Result<history::Logs> readWhyLogs(const Invocation& invocation, const pool::Pool& pool,
                                  history::JobFilter jobs, std::vector<std::string> paths);

}  // namespace condor_policy::cli
