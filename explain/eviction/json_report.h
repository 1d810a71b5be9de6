#pragma once

#include <cstddef>

#include "engine/source/json.h"
#include "explain/eviction/story.h"

// docs/schemas/why.json describes all of these.
namespace condor_policy::eviction {

// An evicted run: its cause, place and cost.
Json evictionInBrief(const JobStory& story, std::size_t run);
// With the proof, the settings and the advice.
Json evictionInFull(const history::Logs& all, const JobStory& story, std::size_t run);
// The job's summary, runs and timeline.
Json jobJson(const JobStory& story);
// Those that were recognised.
Json filesJson(const history::Logs& all);

}  // namespace condor_policy::eviction
