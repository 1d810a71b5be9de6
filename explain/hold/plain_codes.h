#pragma once

#include <optional>

#include "explain/hold/diagnosis.h"

namespace condor_policy::hold {

// For the codes whose number and subcode say all that we can tell. Nothing for another.
std::optional<Diagnosis> diagnosePlainCode(const HoldRecord& record);

}  // namespace condor_policy::hold
