#pragma once

#include "explain/eviction/story.h"

namespace condor_policy::eviction {

// Once the runs are judged: diagnoses their holds and failures, judges those between the runs, lists all in
// order, and finds the state in which they leave the job.
void listSetbacks(const LogInquiry& inquiry, JobStory& story);

}  // namespace condor_policy::eviction
