#pragma once

#include <vector>

#include "explain/eviction/run.h"

namespace condor_policy::eviction {

// The runs that a job's events tell of, oldest first, with a history for each submission. An event that is in
// several logs counts once.
std::vector<History> historiesFromEvents(const history::Logs& all, history::JobId job,
                                         const std::vector<history::Event>& events);

}  // namespace condor_policy::eviction
