// Which rules run, and how severe they are: from the project file, then the command line.
#pragma once

#include <vector>

#include "cli/command.h"
#include "cli/pool_options.h"
#include "engine/pool/project/project_file.h"
#include "lint/fix/judge.h"
#include "lint/runner.h"

namespace condor_policy::cli {

// --select, --ignore and --fail-on.
std::vector<Option> ruleOptions();

// The least severity that gives exit status 1; nothing for "never".
std::optional<Severity> failOn(const Invocation& invocation);
bool failsOn(const Invocation& invocation, Severity severity);

Result<lint::RunOptions> readRunOptions(const Invocation& invocation, const project::Project& project);

// Loads the pool as the command did, for trying fixes. The invocation must outlive it.
lint::Reload reloader(const Invocation& invocation, PoolRequest request);

}  // namespace condor_policy::cli
