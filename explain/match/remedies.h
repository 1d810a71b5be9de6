// Changes that would alter the outcome. Each is replayed as a whole cycle, and kept only if it works.
#pragma once

#include <vector>

#include "explain/match/funnel.h"
#include "explain/match/replays.h"

namespace condor_policy::explanation {

// For a job that evicts.
std::vector<Remedy> remediesForEviction(const Scene& scene, const Original& original);
// For a job that stays idle. The survey is empty unless Requirements are to blame.
std::vector<Remedy> remediesForWaiting(const Scene& scene, const Original& original,
                                       negotiator::IdleReason reason, const ClauseSurvey& survey);

}  // namespace condor_policy::explanation
