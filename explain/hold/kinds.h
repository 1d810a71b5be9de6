#pragma once

#include <optional>

#include "explain/hold/diagnosis.h"

// The kinds of hold that diagnose() hands on.
namespace condor_policy::hold {

// For code 34: the machine enforced what the job asked for.
Diagnosis diagnoseResourceLimit(const HoldRecord& record);

// For an expression of the submit file, the submit host or the machine. Its words may show which limit it
// guards.
Diagnosis diagnosePolicy(const HoldRecord& record);

// For codes 12 and 13. Old releases use them for receiving and sending, whichever way the files go, and so
// does the starter still; so the reason's words decide between input and output.
Diagnosis diagnoseTransfer(const HoldRecord& record);

// For the codes whose number and subcode say all that we can tell. Nothing for another.
std::optional<Diagnosis> diagnosePlainCode(const HoldRecord& record);

}  // namespace condor_policy::hold
