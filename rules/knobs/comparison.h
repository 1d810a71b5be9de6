#pragma once

#include <string_view>

#include "engine/source/condor_version.h"

namespace condor_policy::rules {

// Equal as text, or as expressions apart from spacing, parentheses and the case of names.
bool isSameValue(std::string_view one, std::string_view other, CondorVersion version);

}  // namespace condor_policy::rules
