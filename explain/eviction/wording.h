#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "explain/eviction/story.h"

// A story in words for someone who has never heard of a negotiator.
namespace condor_policy::eviction {

// The answer in a sentence or two: the cause and who took the slot, or what happened instead.
std::string summarise(const JobStory& story);

// For an evicted run, what follows "was evicted": "from node1 because ...".
std::string explainEviction(const JobStory& story, std::size_t run);

// How a run ended, in a few words: "evicted (drain)", "exited with code 0".
std::string describeEnding(const JobStory& story, std::size_t run);

// "rank-preemption", "user-vacate or condor-now", "cause not settled".
std::string nameCauses(const RunVerdict& verdict);

// "submitted", "held: REASON", "suspended"; empty for an event that only starts or ends a run.
std::string describeEvent(const history::JobEvent& event);

// The evicted runs, with those that have the same explanation together, in order of the last of each.
std::vector<std::vector<std::size_t>> groupEvictions(const JobStory& story);

// What the files hold, for a user whose job is not in them.
std::vector<std::string> describeContents(const history::Logs& all);

}  // namespace condor_policy::eviction
