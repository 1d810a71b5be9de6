#pragma once

#include <optional>
#include <string>

#include "lint/runner.h"

namespace condor_policy::lint {

// A test case for each finding, which fails from `failOn` up, and one that passes for each rule with none.
std::string renderJUnit(const Outcome& outcome, const Rules& rules, std::optional<Severity> failOn);

}  // namespace condor_policy::lint
