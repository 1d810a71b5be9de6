// Signs that a value was meant to go on past the line on which it ends.
#pragma once

#include "lint/rule.h"

namespace condor_policy::rules {

// The value ends in `&&` or `||`, or leaves a bracket open.
bool isUnfinished(const config::Statement& assignment);

// The comment with no backslash that ends a continued statement, or null.
const config::PhysicalLine* endingComment(const config::Statement& statement);

lint::Fix addBackslash(const config::Statement& statement);

// The text with each double-quoted string overwritten by underscores, so that offsets stay the same.
std::string maskStrings(std::string_view text);

}  // namespace condor_policy::rules
