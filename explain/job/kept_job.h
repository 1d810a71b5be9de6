// The answer of `explain` for a job that the schedd never offers to the negotiator.
#pragma once

#include "engine/schedd/kept_job.h"
#include "explain/match/explanation.h"

namespace condor_policy::explanation {

Explanation explainKeptJob(const schedd::KeptJob& job, CondorVersion version);
// {"outcome": "refused", "knob": ...}, and the outcome "submit-host" for a job that runs there.
void addKeptJob(Json& report, const schedd::KeptJob& job);

}  // namespace condor_policy::explanation
