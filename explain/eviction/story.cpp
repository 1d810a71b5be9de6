#include "explain/eviction/story.h"

#include <utility>

#include "explain/eviction/history.h"
#include "explain/eviction/missing.h"
#include "explain/eviction/settings.h"
#include "explain/eviction/verdict.h"

namespace condor_policy::eviction {
namespace {

Story judgeRuns(const Inquiry& inquiry, History history) {
  Story story{.history = std::move(history)};
  for (const Run& run : story.history.runs) {
    Verdict verdict = judgeFromLogs(inquiry.logs, story.history, run);
    if (verdict.ending == Ending::Evicted) {
      consultSettings(inquiry, story.history, run, verdict);
      listWhatIsMissing(inquiry, story.history, run, verdict);
    }
    story.verdicts.push_back(std::move(verdict));
  }
  return story;
}

}  // namespace

std::vector<std::size_t> Story::evictions() const {
  std::vector<std::size_t> runs;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    if (verdicts[i].ending == Ending::Evicted) runs.push_back(i);
  }
  return runs;
}

std::int64_t Story::secondsLost(std::size_t run) const {
  const history::Event* evicted = history.runs[run].find(history::EventType::Evicted);
  if (verdicts[run].ending != Ending::Evicted || (evicted != nullptr && evicted->checkpointed)) return 0;
  return history.runs[run].seconds().value_or(0);
}

std::int64_t Story::secondsLost() const {
  std::int64_t total = 0;
  for (const std::size_t run : evictions()) total += secondsLost(run);
  return total;
}

double Story::coreHoursLost(std::size_t run) const {
  const std::int64_t requested = history.ad != nullptr ? history.ad->integer("RequestCpus").value_or(1) : 1;
  return static_cast<double>(secondsLost(run)) *
         history.runs[run].cpus.value_or(static_cast<double>(requested)) / 3600;
}

Story tellStory(const Inquiry& inquiry, history::JobId job) {
  std::vector<History> histories = historiesOf(inquiry.logs, job, inquiry.logs.jobs.at(job));
  Story story = judgeRuns(inquiry, std::move(histories.back()));
  story.namesakes = histories.size() - 1;
  return story;
}

std::vector<Story> tellStories(const Inquiry& inquiry, history::JobId job) {
  std::vector<Story> stories;
  for (History& history : historiesOf(inquiry.logs, job, inquiry.logs.jobs.at(job))) {
    stories.push_back(judgeRuns(inquiry, std::move(history)));
  }
  return stories;
}

}  // namespace condor_policy::eviction
