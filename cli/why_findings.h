// The lint findings that bear on an answer of `why`.
#pragma once

#include <vector>

#include "cli/command.h"
#include "explain/eviction/story.h"
#include "lint/finding.h"

namespace condor_policy::cli {

// For a job that was stopped, those about the settings behind its possible causes, on the hosts that decide.
// For any other, those that say why jobs wait or where they go. The project's choice of rules applies.
Result<std::vector<lint::Report>> findingsBearingOn(const Invocation& invocation,
                                                    const eviction::LogInquiry& inquiry,
                                                    const eviction::JobStory& story);

}  // namespace condor_policy::cli
