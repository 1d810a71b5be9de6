#include "explain/why/cycle.h"

#include <algorithm>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/match/explain.h"

namespace condor_policy::why {
namespace {

// With no id, the first.
std::optional<std::size_t> indexOfIdleJob(const CycleAds& ads, std::optional<history::JobKey> job) {
  const std::vector<classad::Ad>& jobs = ads.loaded.snapshot.jobs;
  const auto found = std::ranges::find_if(jobs, [&](const classad::Ad& ad) {
    return negotiator::isIdle(ad) && (!job || negotiator::idOf(ad).text() == job->text());
  });
  return found == jobs.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - jobs.begin()));
}

const simulate::Eviction* evictionOfJob(const simulate::Simulation& cycle, const eviction::JobStory& story) {
  const auto ranOn = [&story](const std::string& slot) {
    return std::ranges::any_of(story.history.runs,
                               [&](const history::Run& run) { return run.slot.empty() || run.slot == slot; });
  };
  return firstThat(cycle.evictions, [&](const simulate::Eviction& one) {
    return one.jobId == story.history.job.text() && ranOn(one.slot);
  });
}

Result<std::size_t> jobToWatch(const CycleAds& ads, const eviction::JobStory& story) {
  for (auto verdict = story.verdicts.rbegin(); verdict != story.verdicts.rend(); ++verdict) {
    if (const std::optional<std::size_t> rival =
            verdict->byJob ? indexOfIdleJob(ads, verdict->byJob) : std::nullopt)
      return *rival;
  }
  const Result<simulate::Simulation> cycle = simulate::run(ads.loaded.pool, ads.loaded.snapshot);
  if (!cycle) return cycle.error();
  if (const simulate::Eviction* found = evictionOfJob(*cycle, story)) return cycle->matches[found->match].job;
  if (const std::optional<std::size_t> itself = indexOfIdleJob(ads, story.history.job)) return *itself;
  if (const std::optional<std::size_t> first = indexOfIdleJob(ads, std::nullopt)) return *first;
  return Diagnostic{
      cat("there is no idle job among the ", counted(ads.loaded.snapshot.jobs.size(), "job"), " given")};
}

// `story` is null if nobody asks whether the cycle evicts a job.
Result<ReplayedCycle> watch(const CycleAds& ads, std::size_t job, const eviction::JobStory* story) {
  const Result<simulate::Simulation> cycle =
      simulate::run(ads.loaded.pool, ads.loaded.snapshot, {.watchedJob = job});
  if (!cycle) return cycle.error();
  Result<explanation::Explanation> answer =
      explanation::explainJob(ads.loaded.pool, ads.loaded.snapshot, *cycle, {.job = job});
  if (!answer) return answer.error();
  const simulate::Caveats caveats = caveatsOf(ads.loaded, *cycle);
  std::ranges::for_each(caveats.warnings, ads.onWarning);
  answer->assumptions.insert(answer->assumptions.begin(), caveats.assumptions.begin(),
                             caveats.assumptions.end());
  return ReplayedCycle{*std::move(answer), story != nullptr && evictionOfJob(*cycle, *story) != nullptr};
}

}  // namespace

Result<explanation::Explanation> explainWaiting(const CycleAds& ads, history::JobKey job) {
  const std::optional<std::size_t> index = indexOfIdleJob(ads, job);
  if (!index) return Diagnostic{cat("job ", job.text(), " is not idle among the ads of the queue")};
  Result<ReplayedCycle> cycle = watch(ads, *index, nullptr);
  if (!cycle) return cycle.error();
  return std::move(cycle->answer);
}

Result<ReplayedCycle> replayCycle(const CycleAds& ads, const eviction::JobStory& story) {
  const Result<std::size_t> job = jobToWatch(ads, story);
  if (!job) return job.error();
  Result<ReplayedCycle> cycle = watch(ads, *job, &story);
  const bool mayHaveBeen = std::ranges::any_of(story.verdicts, &eviction::RunVerdict::mayBePreemption);
  if (cycle) cycle->agreesWithLogs = cycle->evictsTheJob == mayHaveBeen;
  return cycle;
}

}  // namespace condor_policy::why
