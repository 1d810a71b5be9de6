#pragma once

#include <string_view>

#include "lint/rule.h"

namespace condor_policy::lint {

// The rule of that name, or the rules of that group. An unknown name is an error, with a suggestion.
Result<Rules> findRules(std::string_view name, const Rules& all);

}  // namespace condor_policy::lint
