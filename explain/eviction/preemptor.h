#pragma once

#include "explain/eviction/cause.h"

namespace condor_policy::eviction {

// The negotiator's match that took the run's slot, or null. If other evidence shows that the run was
// `preempted`, the match may be long before its end, or in a zone that nothing else reveals.
const history::LoggedMatch* findPreemptingMatch(const history::Logs& all, const JobHistory& history,
                                                const Run& run, bool preempted);

}  // namespace condor_policy::eviction
