#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "explain/eviction/story.h"

// A story in words for someone who has never heard of a negotiator.
namespace condor_policy::eviction {

// For an evicted run, what follows "was evicted": "from node1 because ...".
std::string explainEviction(const JobStory& story, std::size_t run);

// How a run ended, in a few words: "evicted (drain)", "exited with code 0".
std::string describeEnding(const JobStory& story, std::size_t run);

// "submitted", "held: REASON", "suspended"; empty for an event that only starts or ends a run.
std::string describeEvent(const JobEvent& event);

// Who or what removed the job: "ann removed it (condor_rm)".
std::string describeRemoval(const RunVerdict& verdict);

// "exited with code 1", "was ended by signal 9 (SIGKILL)".
std::string describeExit(const Run& run);

// What follows "Job 7.0": "was evicted from ... because ...", "was held because ...".
std::string describeSetback(const JobStory& story, const Setback& setback);

// The name under which it is counted: the kind of its diagnosis, or else its possible causes.
std::string nameSetback(const JobStory& story, const Setback& setback);

}  // namespace condor_policy::eviction
