#pragma once

#include "rules/knobs/live_values.h"

namespace condor_policy::rules {

// The words in a daemon's list of debug flags that are a slip away from a real flag. HTCondor passes over
// them.
std::vector<lint::Finding> findMisspeltDebugFlags(const LiveValue& value);

}  // namespace condor_policy::rules
