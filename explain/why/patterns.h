#pragma once

#include <string>
#include <vector>

#include "explain/eviction/story.h"

namespace condor_policy::why {

// Something that a job's setbacks have in common.
struct RunPattern {
  // "hold-loop", "memory-limit", "same-duration", "same-machine", "same-site".
  std::string kind;
  // A sentence each.
  std::string what;
  std::string advice;
};

std::vector<RunPattern> findPatterns(const eviction::JobStory& story);

}  // namespace condor_policy::why
