#pragma once

#include <string>

#include "lint/runner.h"

namespace condor_policy::lint {

// The hosts, their roles and their files.
std::string renderGrouping(const pool::Pool& pool);

// The findings, then what was read, assumed and skipped, then the count.
std::string renderText(const pool::Pool& pool, const LintOutcome& outcome, Palette palette);

}  // namespace condor_policy::lint
