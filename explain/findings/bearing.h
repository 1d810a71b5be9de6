// The lint findings that bear on an answer of `explain` or `why`.
#pragma once

#include <string>
#include <vector>

#include "explain/eviction/story.h"
#include "explain/match/explanation.h"
#include "lint/runner.h"

namespace condor_policy::explanation {

// Those about the knobs that the answer rests on.
std::vector<lint::Report> findingsBearingOn(const Explanation& answer, const pool::Pool& pool,
                                            lint::RunOptions options);

// For a job that was stopped, those about the settings behind its possible causes, on the hosts that decide.
// For any other, those that say why jobs wait or where they go.
std::vector<lint::Report> findingsBearingOn(const eviction::JobStory& story,
                                            const eviction::LogInquiry& inquiry,
                                            const lint::RunOptions& options);

// An item of a list. It has none of lint's own examples, which could be mistaken for what happened to the
// job.
std::string renderFindingInBrief(const lint::Report& report);

}  // namespace condor_policy::explanation
