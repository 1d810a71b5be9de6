#include "explain/eviction/story.h"

#include <utility>

#include "engine/history/job_history.h"
#include "explain/eviction/missing.h"
#include "explain/eviction/settings.h"
#include "explain/eviction/verdict.h"

namespace condor_policy::eviction {
namespace {

JobStory judgeRuns(const LogInquiry& inquiry, JobHistory history) {
  JobStory story{.history = std::move(history)};
  for (const Run& run : story.history.runs) {
    RunVerdict verdict = judgeFromLogs(inquiry.logs, story.history, run);
    if (verdict.ending == Ending::Evicted) {
      consultSettings(inquiry, story.history, run, verdict);
      listWhatIsMissing(inquiry, story.history, run, verdict);
    }
    story.verdicts.push_back(std::move(verdict));
  }
  return story;
}

}  // namespace

std::vector<std::size_t> JobStory::evictions() const {
  std::vector<std::size_t> runs;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    if (verdicts[i].ending == Ending::Evicted) runs.push_back(i);
  }
  return runs;
}

std::int64_t JobStory::secondsLost(std::size_t run) const {
  const history::JobEvent* evicted = history.runs[run].find(history::EventType::Evicted);
  if (verdicts[run].ending != Ending::Evicted || (evicted != nullptr && evicted->checkpointed)) return 0;
  return history.runs[run].seconds().value_or(0);
}

std::int64_t JobStory::secondsLost() const {
  std::int64_t total = 0;
  for (const std::size_t run : evictions()) total += secondsLost(run);
  return total;
}

double JobStory::coreHoursLost(std::size_t run) const {
  const std::int64_t requested = history.ad != nullptr ? history.ad->integer("RequestCpus").value_or(1) : 1;
  return static_cast<double>(secondsLost(run)) *
         history.runs[run].cpus.value_or(static_cast<double>(requested)) / 3600;
}

JobStory tellStory(const LogInquiry& inquiry, history::JobKey job) {
  std::vector<JobHistory> histories = history::historiesOf(inquiry.logs, job, inquiry.logs.jobs.at(job));
  JobStory story = judgeRuns(inquiry, std::move(histories.back()));
  story.namesakes = histories.size() - 1;
  return story;
}

std::vector<JobStory> tellStories(const LogInquiry& inquiry, history::JobKey job) {
  std::vector<JobStory> stories;
  for (JobHistory& history : history::historiesOf(inquiry.logs, job, inquiry.logs.jobs.at(job))) {
    stories.push_back(judgeRuns(inquiry, std::move(history)));
  }
  return stories;
}

}  // namespace condor_policy::eviction
