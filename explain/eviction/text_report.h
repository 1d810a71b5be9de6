#pragma once

#include <string>
#include <vector>

#include "engine/source/terminal.h"
#include "explain/eviction/story.h"

namespace condor_policy::eviction {

// What the caller has to add to a story, ready to print.
struct Supplement {
  std::string title;
  std::string body;
};

// The answer, the timeline, the proof and the settings; the supplements; then what to fetch and what to do.
std::string renderStory(const history::Logs& all, const JobStory& story,
                        const std::vector<Supplement>& supplements, Palette palette = {});

// A line for each job of a cluster, the evicted ones first.
std::string renderCluster(const std::vector<JobStory>& stories, Palette palette = {});

}  // namespace condor_policy::eviction
