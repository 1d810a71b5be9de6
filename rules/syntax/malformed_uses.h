#pragma once

#include <vector>

#include "rules/knobs/live_values.h"

namespace condor_policy::rules {

// For undefined-macro: each `${X}`, `$( X )` or `$X` in the value that names a macro and is not expanded.
std::vector<lint::Finding> findMalformedUses(const LiveValue& value, const pool::Host& host);

}  // namespace condor_policy::rules
