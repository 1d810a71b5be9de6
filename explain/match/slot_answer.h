#pragma once

#include "explain/match/steps.h"

namespace condor_policy::explanation {

// An explanation of the job with nothing in it yet.
Explanation blankAnswer(const Scene& scene);

// Fills in the outcome, the verdict and the steps for a slot that the job does not take. `goesTo` is the one
// that it does take, or empty.
void answerForOtherSlot(Scene& scene, const negotiator::SlotVerdict& slot, const std::string& goesTo,
                        const classad::Ad& runningJob, Explanation& answer);

}  // namespace condor_policy::explanation
