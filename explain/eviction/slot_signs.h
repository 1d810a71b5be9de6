#pragma once

#include "explain/eviction/story.h"

// What the attributes of a run's slot add to its logs.
namespace condor_policy::eviction {

// A slot's ad from after the eviction shows a preemption if another claim began at that very moment, and the
// machine has counted one of that kind. It serves a user who may not read the StartLog.
void readPresentSlot(const LogInquiry& inquiry, const JobHistory& history, const Run& run,
                     RunVerdict& verdict);

// Whether the run ended with the pilot that provided its slot.
void readPilot(const JobHistory& history, const Run& run, RunVerdict& verdict);

}  // namespace condor_policy::eviction
