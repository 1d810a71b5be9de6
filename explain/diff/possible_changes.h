// Edits whose effect the files do not settle, and which so show in no value.
#pragma once

#include <vector>

#include "explain/diff/difference.h"

namespace condor_policy::diff {

inline constexpr const char* kUnderUnknownCondition = "it is set under a condition that is not known";

// One for each knob whose lines differ under a condition that is open or that other hosts may take, or where
// its value is unknown. Likewise for `use` and `include` lines, and lines that a template fills in. Each has
// its `doubt`, and no hosts.
std::vector<ValueChange> findPossibleChanges(const pool::Host& before, const pool::Host& after);

}  // namespace condor_policy::diff
