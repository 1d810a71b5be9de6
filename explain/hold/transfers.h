#pragma once

#include "explain/hold/diagnosis.h"

namespace condor_policy::hold {

// For codes 12 and 13. Old releases use them for receiving and sending, whichever way the files go, and so
// does the starter still; so the reason's words decide between input and output.
Diagnosis diagnoseTransfer(const HoldRecord& record);

}  // namespace condor_policy::hold
