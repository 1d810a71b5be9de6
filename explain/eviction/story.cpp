#include "explain/eviction/story.h"

#include <utility>

#include "engine/history/job_history.h"
#include "engine/history/log_text.h"
#include "engine/source/text.h"
#include "explain/eviction/judging.h"
#include "explain/eviction/settings.h"

namespace condor_policy::eviction {
namespace {

JobStory judgeRuns(const LogInquiry& inquiry, JobHistory history) {
  JobStory story{.history = std::move(history)};
  if (!story.history.release) story.history.release = inquiry.release;
  for (Run& run : story.history.runs) {
    if (const pool::Daemon* startd = startdOf(inquiry, run)) run.release = startd->host().version();
    RunVerdict verdict = judgeFromLogs(inquiry.logs, story.history, run);
    if (verdict.ending == Ending::Evicted) {
      readPresentSlot(inquiry, story.history, run, verdict);
      consultSettings(inquiry, story.history, run, verdict);
      readPilot(story.history, run, verdict);
      listWhatIsMissing(inquiry, story.history, run, verdict);
    }
    story.verdicts.push_back(std::move(verdict));
  }
  listSetbacks(inquiry, story);
  return story;
}

bool isOfSubmitHost(const JobHistory& history, std::string_view name) {
  const std::string host = history.submitHost();
  // A log may give only an address, which we cannot compare with a name.
  if (name.empty() || host.empty() || (isDigit(host[0]) && !isDigit(name[0]))) return true;
  return equalsIgnoreCase(host, name) || equalsIgnoreCase(textBefore(host, "."), name) ||
         equalsIgnoreCase(host, history::machineOf(name));
}

}  // namespace

std::vector<std::size_t> JobStory::runsThatEnded(Ending ending) const {
  std::vector<std::size_t> runs;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    if (verdicts[i].ending == ending) runs.push_back(i);
  }
  return runs;
}

const JobEvent* JobStory::failedExit() const {
  const JobEvent* exit =
      state == JobState::Completed ? history.runs.back().find(EventType::Terminated) : nullptr;
  return exit != nullptr && exit->hasFailed() ? exit : nullptr;
}

LostWork JobStory::lostIn(std::size_t run) const {
  const Ending ending = verdicts[run].ending;
  const Run& which = history.runs[run];
  // A run that may have exited is charged only with what the job's ad says was not committed.
  if (ending != Ending::Evicted && ending != Ending::Failed &&
      !(ending == Ending::Unclear && which.superseded && history.ad != nullptr))
    return {};
  const std::optional<std::int64_t> seconds = which.unsavedSeconds();
  if (!seconds) return {.isKnown = false};
  const history::ResourceUse use = history.useOf(which);
  const double hours = static_cast<double>(*seconds) / 3600;
  return {*seconds, hours * use.cpus.allocated.value_or(use.cpus.requested.value_or(1)),
          hours * use.gpus.allocated.value_or(use.gpus.requested.value_or(0))};
}

std::int64_t JobStory::secondsLost() const {
  std::int64_t total = 0;
  for (std::size_t run = 0; run < verdicts.size(); ++run) total += lostIn(run).seconds;
  return total;
}

std::optional<JobStory> tellStory(const LogInquiry& inquiry, history::JobKey job,
                                  std::string_view submitHost) {
  std::vector<JobHistory> histories = history::historiesOf(inquiry.logs, job, inquiry.logs.jobs.at(job));
  JobHistory* chosen =
      lastThat(histories, [&](const JobHistory& one) { return isOfSubmitHost(one, submitHost); });
  if (chosen == nullptr) return std::nullopt;
  std::vector<std::string> namesakes;
  for (const JobHistory& other : histories) {
    if (&other != chosen) namesakes.push_back(other.submitHost());
  }
  JobStory story = judgeRuns(inquiry, std::move(*chosen));
  story.namesakes = std::move(namesakes);
  return story;
}

std::vector<JobStory> tellStories(const LogInquiry& inquiry, history::JobKey job,
                                  std::string_view submitHost) {
  std::vector<JobStory> stories;
  for (JobHistory& history : history::historiesOf(inquiry.logs, job, inquiry.logs.jobs.at(job))) {
    if (isOfSubmitHost(history, submitHost)) stories.push_back(judgeRuns(inquiry, std::move(history)));
  }
  return stories;
}

}  // namespace condor_policy::eviction
