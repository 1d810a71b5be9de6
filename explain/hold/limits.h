#pragma once

#include "explain/hold/diagnosis.h"

namespace condor_policy::hold {

// For code 34: the machine enforced what the job asked for.
Diagnosis diagnoseResourceLimit(const HoldRecord& record);

// For an expression of the submit file, the submit host or the machine. Its words may show which limit it
// guards.
Diagnosis diagnosePolicy(const HoldRecord& record);

// "1500 MB", "4 GB": as a submit file takes them.
std::string formatMegabytes(double megabytes);

}  // namespace condor_policy::hold
