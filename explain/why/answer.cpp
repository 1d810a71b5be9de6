#include "explain/why/answer.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "engine/source/text.h"
#include "explain/eviction/wording.h"
#include "explain/why/summary.h"

namespace condor_policy::why {
namespace {

using eviction::JobState;
using eviction::JobStory;

// Each costs a negotiation cycle, and more for its remedies.
constexpr std::size_t kMostWaitingKindsExplained = 8;
constexpr std::size_t kMostKindsShown = 4;

// It has a slot, and may be getting nowhere in it.
bool isStalled(const JobStory& story) {
  if (story.state != JobState::Running) return false;
  const std::string ending = eviction::describeEnding(story, story.verdicts.size() - 1);
  return ending == "suspended" || ending == "out of contact";
}

std::string troubleOf(const JobStory& story) {
  if (story.failedExit() != nullptr || failedPostScript(story.history) != nullptr) return "failed";
  if (const eviction::Setback* setback = mainSetback(story)) {
    const std::optional<hold::Diagnosis>& found = story.verdictOf(*setback).diagnosis;
    return found && (setback->held || found->kind.ends_with("-limit"))
               ? found->kind
               : eviction::nameSetback(story, *setback);
  }
  if (story.state != JobState::Completed && !repeatedFailures(story).empty()) return "failed and retried";
  if (story.state == JobState::Waiting) return "waiting";
  if (isStalled(story)) return eviction::describeEnding(story, story.verdicts.size() - 1);
  return story.runsThatEnded(eviction::Ending::Unclear).empty() ? "" : "ending not recorded";
}

// The most in need of their owner first.
enum class Urgency { Held, Failed, Stalled, Waiting, Removed, RunAgain, None };

Urgency urgencyOf(const JobAnswer& job) {
  if (job.trouble.empty()) return Urgency::None;
  if (job.story.state == JobState::Held) return Urgency::Held;
  if (job.trouble == "failed" || job.trouble == "failed and retried") return Urgency::Failed;
  if (isStalled(job.story)) return Urgency::Stalled;
  if (job.story.state == JobState::Completed || job.story.state == JobState::Running)
    return Urgency::RunAgain;
  return job.story.state == JobState::Removed ? Urgency::Removed : Urgency::Waiting;
}

// Jobs that the submit host puts in one autocluster look the same to the negotiator, so one answer serves for
// all.
void explainThoseThatWait(WhyAnswer& answer, const CycleAds& ads) {
  std::set<std::pair<std::int64_t, std::string>> kinds;
  for (JobAnswer& job : answer.jobs) {
    const history::JobHistory& history = job.story.history;
    // Ads from before an eviction say nothing of the wait after it.
    if (job.story.state != JobState::Waiting || (!ads.arePresent && !history.runs.empty())) continue;
    if (!describeOtherWait(job.story).empty()) continue;
    const std::int64_t kind = history.adHas("AutoClusterId") ? history.adInteger("AutoClusterId").value_or(0)
                                                             : -history.job.cluster;
    if (kinds.size() == kMostWaitingKindsExplained || !kinds.emplace(kind, history.owner()).second) continue;
    Result<explanation::Explanation> why = explainWaiting(ads, history.job);
    if (why) {
      job.waiting = *std::move(why);
    } else if (ads.arePresent) {
      answer.warnings.push_back(
          {.message = cat("could not work out why job ", history.job.text(), " waits: ", why.error().message),
           .severity = Severity::Warning});
    }
  }
}

void groupByTrouble(WhyAnswer& answer) {
  std::map<std::string, std::vector<std::size_t>> byCause;
  for (std::size_t i = 0; i < answer.jobs.size(); ++i) {
    if (!answer.jobs[i].trouble.empty()) byCause[answer.jobs[i].trouble].push_back(i);
  }
  const auto urgency = [&answer](std::size_t job) { return urgencyOf(answer.jobs[job]); };
  for (auto& [cause, jobs] : byCause) {
    std::ranges::stable_sort(jobs, {}, urgency);
    answer.groups.push_back({cause, std::move(jobs)});
  }
  std::ranges::stable_sort(answer.groups, {}, [&](const TroubleGroup& group) {
    return std::pair(urgency(group.jobs.front()), -std::ssize(group.jobs));
  });
}

std::vector<JobStory> storiesOfAll(const eviction::LogInquiry& inquiry, const std::string& submitHost) {
  std::vector<JobStory> stories;
  for (const auto& [job, records] : inquiry.logs.jobs) {
    std::ranges::move(eviction::tellStories(inquiry, job, submitHost), std::back_inserter(stories));
  }
  return stories;
}

// The DAG's own trouble comes first, if it has any.
void tellOfManager(WhyAnswer& answer, const eviction::LogInquiry& inquiry, const Gathered& gathered,
                   const std::string& submitHost) {
  JobAnswer& job = answer.jobs.front();
  const history::JobHistory& history = job.story.history;
  const std::string log = nodesLogOf(inquiry.logs, history).value_or("");
  const eviction::LogInquiry ofNodes{*gathered.nodeLogs,      inquiry.pool, {}, {}, inquiry.release,
                                     inquiry.hostsAreMachines};
  for (DagProgress& dag : findDags(*gathered.nodeLogs, storiesOfAll(ofNodes, submitHost))) {
    if (dag.manager == history.job.cluster || (!dag.name.empty() && fileName(log) == dag.name + ".nodes.log"))
      answer.dags = {std::move(dag)};
  }
  std::string text = cat("Job ", history.job.text(), " runs a DAG");
  if (!answer.dags.empty()) {
    text += cat(answer.dags[0].name.empty() ? "" : ", ", answer.dags[0].name, ", that ",
                describeDag(answer.dags[0]), ".");
  } else {
    const auto count = [&](const char* name) { return history.adInteger(name).value_or(0); };
    if (count("DAG_NodesTotal") > 0)
      text += cat(" with ", count("DAG_NodesDone"), " of ", count("DAG_NodesTotal"), " nodes done, ",
                  count("DAG_NodesFailed"), " failed and ", count("DAG_JobsHeld"), " held");
    text +=
        cat("; its nodes log", log.empty() ? "" : cat(", ", log, ','), " would say which nodes hold it up.");
  }
  const bool isStuck =
      !answer.dags.empty() && !answer.dags[0].open.empty() && answer.dags[0].open[0].isStuck();
  if (job.story.failedExit() != nullptr && !isStuck)
    text +=
        " DAGMan itself gave up, as it does when a PRE script or a submission fails: its .dagman.out file "
        "says why.";
  job.summary = mainSetback(job.story) != nullptr ? cat(job.summary, ' ', text) : text;
}

}  // namespace

std::vector<const eviction::Setback*> JobAnswer::setbacksToShow() const {
  std::vector<const eviction::Setback*> shown;
  std::set<std::string> kinds;
  const auto add = [&](const eviction::Setback& setback) {
    const eviction::RunVerdict& verdict = story.verdictOf(setback);
    const std::string kind = cat(eviction::nameSetback(story, setback), ' ', verdict.possible.size(),
                                 verdict.knob, verdict.by, verdict.byDefrag ? "+" : "");
    if (shown.size() < kMostKindsShown && kinds.insert(kind).second) shown.push_back(&setback);
  };
  if (const eviction::Setback* main = mainSetback(story)) add(*main);
  std::for_each(story.setbacks.rbegin(), story.setbacks.rend(), add);
  return shown;
}

eviction::Advice JobAnswer::advice() const {
  eviction::Advice all;
  for (const eviction::Setback* setback : setbacksToShow()) {
    eviction::Advice one = eviction::adviseOn(story, *setback);
    // A fix speaks of "it" and "that file", which only the summary introduces.
    const std::optional<hold::Diagnosis>& found = story.verdictOf(*setback).diagnosis;
    if (found && !found->fix.empty() && setback != mainSetback(story))
      one.owner.front() = cat("For the ", found->kind, setback->held ? " hold: " : " trouble: ", found->fix);
    all.merge(one);
  }
  for (const RunPattern& pattern : patterns) all.merge({{pattern.advice}, {}});
  return all;
}

Result<WhyAnswer> answerWhy(const eviction::LogInquiry& inquiry, const Gathered& gathered,
                            const WhyRequest& request, const simulate::LoadedSnapshot* cycle) {
  WhyAnswer answer;
  const bool named = !request.jobs.takesAll();
  std::vector<JobStory> stories = named ? std::vector<JobStory>() : storiesOfAll(inquiry, request.submitHost);
  for (auto entry = inquiry.logs.jobs.begin(); named && entry != inquiry.logs.jobs.end(); ++entry) {
    if (auto story = eviction::tellStory(inquiry, entry->first, request.submitHost))
      stories.push_back(*std::move(story));
  }
  if (named && stories.empty())
    return Diagnostic{cat("these files have ", request.jobs.text(), " only from other submit hosts than ",
                          request.submitHost)};
  if (!named) answer.dags = findDags(inquiry.logs, stories);
  answer.jobsSeen = named ? stories.size()
                          : std::max(inquiry.logs.jobsSeen, inquiry.logs.jobs.size()) + stories.size() -
                                inquiry.logs.jobs.size();
  std::set<std::string> openNodes;
  for (const DagProgress& dag : answer.dags) {
    for (const OpenNode& node : dag.open) openNodes.insert(node.name);
  }
  for (JobStory& story : stories) {
    std::string trouble = troubleOf(story);
    // A retry or a POST script has made up for it.
    if (!named && trouble == "failed" && !story.history.node().empty() &&
        !openNodes.contains(story.history.node()))
      continue;
    if (named || !trouble.empty())
      answer.jobs.push_back({.story = std::move(story), .trouble = std::move(trouble)});
  }
  if (cycle != nullptr) explainThoseThatWait(answer, {*cycle, gathered.cycle.has_value(), request.onWarning});
  for (JobAnswer& job : answer.jobs) {
    job.patterns = findPatterns(job.story);
    job.summary = summarise(job.story, job.waiting ? &*job.waiting : nullptr);
    if (const history::JobEvent* script = failedPostScript(job.story.history);
        script != nullptr && job.story.failedExit() == nullptr) {
      job.summary =
          cat("Node ", job.story.history.node(), " failed because its ", eviction::describeEvent(*script),
              "; the DAG's .dagman.out file names the script. ", job.summary);
    }
  }
  if (gathered.nodeLogs && answer.jobs.size() == 1)
    tellOfManager(answer, inquiry, gathered, request.submitHost);
  groupByTrouble(answer);
  if (named && answer.jobs.size() > 1) answer.cluster = request.jobs.cluster;
  if (named && (answer.jobs.size() == 1 || !answer.groups.empty()))
    answer.lead = answer.groups.empty() ? 0 : answer.groups.front().jobs.front();
  if (named && cycle != nullptr && !gathered.cycle) {
    Result<ReplayedCycle> replayed =
        replayCycle({*cycle, false, request.onWarning}, answer.jobs[answer.lead.value_or(0)].story);
    if (replayed) {
      answer.cycle = *std::move(replayed);
    } else {
      answer.warnings.push_back(
          {.message = "the choice of slot was not replayed: " + replayed.error().message,
           .severity = Severity::Warning});
    }
  }
  return answer;
}

std::string summariseJobs(const WhyAnswer& answer) {
  const std::string of = answer.cluster ? cat(" of cluster ", *answer.cluster) : "";
  if (answer.jobsSeen == 0) return "You have no job in the queue, and there is no job's log here.";
  std::map<Urgency, std::size_t> counts;
  std::size_t troubled = 0;
  std::int64_t lost = 0;
  for (const JobAnswer& job : answer.jobs) {
    if (job.trouble.empty()) continue;
    ++troubled;
    ++counts[urgencyOf(job)];
    lost += job.story.secondsLost();
  }
  if (troubled == 0)
    return cat("These files show no trouble with ",
               answer.jobsSeen == 1 ? "their one job" : cat("any of the ", answer.jobsSeen, " jobs"), of,
               ".");
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  constexpr std::array kWords = {" held",    " failed",  " stalled",
                                 " waiting", " removed", " set back but run again"};
  for (const auto& [urgency, count] : counts)
    parts.push_back(cat(count, kWords.at(static_cast<std::size_t>(urgency))));
  return cat(troubled, " of ", counted(answer.jobsSeen, "job"), of, " had trouble: ", listInWords(parts), ".",
             lost > 0 ? cat(" Run time lost: ", formatDuration(lost), ".") : "");
}

}  // namespace condor_policy::why
