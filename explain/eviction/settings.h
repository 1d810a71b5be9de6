#pragma once

#include <string>
#include <vector>

#include "explain/eviction/story.h"

namespace condor_policy::eviction {

// Narrows an eviction's causes by the configuration of the hosts that decide, names the knob, and cites its
// line and the clause that was true. A host that was not given rules nothing out.
void consultSettings(const LogInquiry& inquiry, const JobHistory& history, const Run& run,
                     RunVerdict& verdict);

// The startd whose configuration the run's machine has, or null.
const pool::Daemon* startdOf(const LogInquiry& inquiry, const Run& run);

// The knobs that decide whether, or how, a job is evicted for the cause.
std::vector<std::string> knobsBehind(StopCause cause);

}  // namespace condor_policy::eviction
