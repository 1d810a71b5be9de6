#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "engine/source/json.h"
#include "engine/source/sources.h"
#include "explain/why/answer.h"
#include "explain/why/tally.h"

// Makes the output of `why` from what was gathered.
namespace condor_policy::why {

// What one run of `why` has read.
struct WhyInput {
  const live::PoolQuery& query;
  // It reads through the query.
  Sources& sources;
  const WhyRequest& request;
  const Gathered& gathered;
  const pool::Pool& pool;
  // The ads for a negotiation cycle, or null.
  const simulate::LoadedSnapshot* cycle;
  // For the jobs whose ads do not say.
  std::optional<CondorVersion> release;
};

struct WhyReportOptions {
  // "text", "json", "csv" or "html".
  std::string format;
  Palette palette;
  // For a count of all that was lost. `by` names one of kBreakdowns, or is empty for all.
  LossFilter filter;
  std::string by;
  // The lint findings that bear on a job.
  std::function<Result<std::vector<lint::Report>>(const eviction::LogInquiry&, const eviction::JobStory&)>
      findingsOn;
};

using WhyReport = std::variant<std::string, Json>;

Result<WhyReport> makeReport(const WhyInput& input, const WhyReportOptions& options);

}  // namespace condor_policy::why
