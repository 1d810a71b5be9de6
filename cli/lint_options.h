// Which rules run, and how severe they are: from the project file, then the command line.
#pragma once

#include <vector>

#include "cli/command.h"
#include "engine/project/project_file.h"
#include "lint/runner.h"

namespace condor_policy::cli {

// --select, --ignore and --fail-on.
std::vector<Option> ruleOptions();

// The least severity that gives exit status 1; nothing for "never".
std::optional<Severity> failOn(const Invocation& invocation);
bool failsOn(const Invocation& invocation, Severity severity);

Result<lint::RunOptions> readRunOptions(const Invocation& invocation, const project::Project& project);

}  // namespace condor_policy::cli
