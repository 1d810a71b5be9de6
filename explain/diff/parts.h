#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace condor_policy::diff {

// The items of a list, or the clauses of an expression, that only one of two values has.
struct ChangedParts {
  std::vector<std::string> removed;
  std::vector<std::string> added;
};

// Nothing for short values, or where most has changed: the values themselves then say it as well.
ChangedParts changedParts(std::string_view before, std::string_view after);

}  // namespace condor_policy::diff
