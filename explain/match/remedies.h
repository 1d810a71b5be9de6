// Changes that would alter the outcome. Each is replayed as a whole cycle, and kept only if it works.
#pragma once

#include <cstddef>
#include <vector>

#include "explain/match/funnel.h"

namespace condor_policy::explanation {

// The cycle that is explained.
struct Original {
  const match::Snapshot& snapshot;
  const match::Simulation& cycle;
  std::size_t job;
};

// For a job that evicts. `answer` has its outcome and its victims.
std::vector<Remedy> remediesForEviction(const Scene& scene, const Original& original,
                                        const Explanation& answer);
// For a job that stays idle. The survey is empty unless Requirements are to blame.
std::vector<Remedy> remediesForWaiting(const Scene& scene, const Original& original, match::IdleReason reason,
                                       const ClauseSurvey& survey);

}  // namespace condor_policy::explanation
