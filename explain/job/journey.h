// What a submit host makes of jobs, as data: its transforms, its submit requirements, its gates and its
// routes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/schedd/gates.h"
#include "engine/schedd/job_router.h"
#include "engine/schedd/jobs.h"
#include "engine/source/json.h"

namespace condor_policy::explanation {

// More are tried, but only one that is refused is reported.
inline constexpr std::size_t kMaxJourneys = 1'000;

// A line for each transform, submit requirement or route.
struct JourneyStage {
  std::string name;
  // "applied", "skipped", "refuses"
  std::string outcome;
  // Why, in words; may be empty.
  std::string reason = {};
  Span span = {};
  // The statements that HTCondor passes over in silence.
  std::vector<Diagnostic> skipped = {};
};

struct Journey {
  // "1.0"
  std::string job;
  schedd::Arrival arrival;
  // These two are for a job that is not refused.
  std::optional<schedd::Passage> passage = {};
  std::optional<schedd::Routing> routing = {};

  // The same as it is reported.
  std::vector<schedd::AttributeChange> changes = {};
  std::vector<JourneyStage> transforms = {};
  std::vector<JourneyStage> requirements = {};
  std::vector<JourneyStage> routes = {};
  std::vector<JourneyStage> routerTransforms = {};
  // What the answer rests on, beside the files that were read.
  config::Grounds grounds = {};
};

class Journeys {
 public:
  Journeys(const pool::Pool& pool, const pool::Daemon& schedd, std::int64_t now);

  // The jobs of one condor_submit, or with `together` false, jobs that are submitted one by one.
  void add(const std::vector<schedd::SubmittedJob>& jobs, bool together);

  const schedd::SubmitHost& host() const { return host_; }
  const std::vector<Journey>& all() const { return journeys_; }
  std::size_t omitted() const { return omitted_; }
  bool anyIsRefused() const;

  // One or two sentences that stand alone, and call the job by this name.
  std::string verdictOn(const Journey& journey, std::string_view job) const;

 private:
  Journey follow(const schedd::SubmittedJob& job) const;
  void describe(Journey& journey) const;

  schedd::SubmitHost host_;
  // Empty if none runs there.
  std::optional<schedd::JobRouter> router_;
  std::int64_t now_;
  std::vector<Journey> journeys_;
  std::size_t omitted_ = 0;
};

// `assumptions` are clauses that can follow "assuming that".
std::string renderText(const Journeys& journeys, const std::vector<std::string>& assumptions,
                       Palette palette = {});
Json toJson(const Journeys& journeys, const std::vector<std::string>& assumptions);

}  // namespace condor_policy::explanation
