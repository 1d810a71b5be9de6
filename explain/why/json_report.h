#pragma once

#include <cstddef>

#include "engine/source/json.h"
#include "explain/why/answer.h"

// docs/schemas/why.json describes all of these.
namespace condor_policy::why {

// An evicted run: its cause, place and cost.
Json evictionInBrief(const eviction::JobStory& story, std::size_t run);
// The members evictions, holds, jobs, groups, dags, cycle and findings.
Json answerJson(const history::Logs& all, const WhyAnswer& answer);
// Adds the members files, for those that were recognised, and warnings.
void addFiles(Json& report, const history::Logs& all);
// Adds the members commands and missing.
void addCommands(Json& report, const live::PoolQuery& query, const std::vector<std::string>& gaps);

}  // namespace condor_policy::why
