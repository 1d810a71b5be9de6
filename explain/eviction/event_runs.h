#pragma once

#include <vector>

#include "explain/eviction/run.h"

namespace condor_policy::eviction {

// The runs that a job's events tell of, oldest first, with a history for each submission. An event that is in
// several logs counts once.
std::vector<History> historiesFromEvents(const logs::Logs& all, logs::JobId job,
                                         const std::vector<logs::Event>& events);

}  // namespace condor_policy::eviction
