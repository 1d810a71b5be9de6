#pragma once

#include <optional>
#include <string>
#include <vector>

#include "explain/eviction/story.h"

namespace condor_policy::why {

struct Moment {
  // By the clock of the job's own log.
  std::optional<history::LogTime> time;
  std::string what;
};

// All that happened to the job, in order.
std::vector<Moment> timelineOf(const eviction::JobStory& story);

}  // namespace condor_policy::why
