#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/match/scene.h"

namespace condor_policy::explanation {

struct JobChange {
  classad::Ad job;
  // As they would stand in a submit file, or in words for a part of its requirements.
  std::vector<std::string> lines;
};

// The job, altered just enough that it and the slot accept each other; nothing if no such change is found. It
// lowers requests, sets attributes that the slot asks for, and as a last resort drops clauses.
std::optional<JobChange> changeToFit(const Scene& scene, const classad::Ad& slot);

}  // namespace condor_policy::explanation
