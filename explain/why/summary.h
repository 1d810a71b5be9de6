#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "explain/eviction/story.h"
#include "explain/match/explanation.h"

// A story in words for someone who has never heard of a negotiator.
namespace condor_policy::why {

// For a job that waits for something other than a slot, what follows "is waiting"; otherwise "".
std::string describeOtherWait(const eviction::JobStory& story);

// The runs whose program failed, and that a policy then put back in the queue; none unless there are several.
std::vector<std::size_t> repeatedFailures(const eviction::JobStory& story);

// The answer in a few sentences, of which the first stands alone. `waiting` is that of `explain`, if there
// is one.
std::string summarise(const eviction::JobStory& story, const explanation::Explanation* waiting = nullptr);

// The setback that the answer is about, or null. A removal that follows some other trouble is not it.
const eviction::Setback* mainSetback(const eviction::JobStory& story);

// "7.0", or "7.0 (node fit)".
std::string nameJob(const history::JobHistory& history);

// "held", "waiting".
std::string_view stateName(eviction::JobState state);

}  // namespace condor_policy::why
