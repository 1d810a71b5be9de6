#pragma once

#include <string>
#include <string_view>

#include "lint/repository_paths.h"
#include "lint/runner.h"

namespace condor_policy::lint {

// SARIF 2.1.0. `rules` are those that ran.
std::string renderSarif(const pool::Pool& pool, const LintOutcome& outcome, const RepositoryPaths& paths,
                        const Rules& rules, std::string_view programVersion);

}  // namespace condor_policy::lint
