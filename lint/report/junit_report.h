#pragma once

#include <optional>
#include <string>

#include "lint/repository_paths.h"
#include "lint/runner.h"

namespace condor_policy::lint {

// A test case for each finding, which fails from `failOn` up, and one that passes for each rule with none.
// A file that was not read is a skipped test.
std::string renderJUnit(const pool::Pool& pool, const LintOutcome& outcome, const RepositoryPaths& paths,
                        const Rules& rules, std::optional<Severity> failOn);

}  // namespace condor_policy::lint
