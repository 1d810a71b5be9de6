#pragma once

#include "engine/source/json.h"
#include "lint/runner.h"

namespace condor_policy::lint {

// docs/schemas/lint.json describes both.
Json toJson(const Report& report);
Json hostsJson(const pool::Pool& pool);
Json toJson(const pool::Pool& pool, const LintOutcome& outcome);

}  // namespace condor_policy::lint
