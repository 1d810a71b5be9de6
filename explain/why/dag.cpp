#include "explain/why/dag.h"

#include <algorithm>
#include <map>

#include "engine/source/file_system.h"
#include "engine/source/text.h"
#include "explain/eviction/wording.h"
#include "explain/why/summary.h"

namespace condor_policy::why {
namespace {

constexpr std::string_view kNodesLogEnding = ".nodes.log";
constexpr std::string_view kManagerLogEnding = ".dagman.log";

const history::JobEvent* lastPostScript(const history::JobHistory& history) {
  return lastThat(history.between, [](const history::JobEvent& event) {
    return event.type == history::EventType::PostScript;
  });
}

// The log with that ending among those that have the job's events, or "".
std::string logEndingIn(const history::Logs& all, history::JobKey job, std::string_view ending) {
  for (const history::JobEvent& event : all.jobs.at(job).events) {
    if (all.files[event.line.file].path.ends_with(ending)) return all.files[event.line.file].path;
  }
  return {};
}

std::optional<OpenNode> asOpenNode(const eviction::JobStory& story) {
  using eviction::JobState;
  OpenNode node{story.history.node(), story.history.job, std::string(stateName(story.state)), {}};
  const history::JobEvent* script = failedPostScript(story.history);
  const eviction::Setback* setback = mainSetback(story);
  if (story.failedExit() != nullptr) {
    node.state = "failed";
    node.what = eviction::describeExit(story.history.runs.back());
  } else if (story.state == JobState::Completed) {
    if (script == nullptr) return std::nullopt;
    node.state = "failed";
    node.what = "finished, but its " + eviction::describeEvent(*script);
  } else if (story.state == JobState::Running) {
    node.what = "is running";
  } else if (story.state == JobState::Waiting || story.state == JobState::Unknown || setback == nullptr) {
    node.state = "waiting";
    node.what = cat("is waiting for a slot",
                    setback != nullptr ? ", and " + eviction::describeSetback(story, *setback) : "");
  } else if (story.state == JobState::Held) {
    node.what = "is on hold because " + story.verdictOf(*setback).diagnosis->what;
  } else {
    node.what = eviction::describeSetback(story, *setback);
  }
  return node;
}

}  // namespace

const history::JobEvent* failedPostScript(const history::JobHistory& history) {
  const history::JobEvent* script = lastPostScript(history);
  return script != nullptr && script->hasFailed() ? script : nullptr;
}

std::optional<std::string> nodesLogOf(const history::Logs& all, const history::JobHistory& history) {
  std::string log = logEndingIn(all, history.job, kManagerLogEnding);
  if (log.empty() && !history.adHas("DAG_NodesTotal") && !history.adString("Cmd").ends_with("condor_dagman"))
    return std::nullopt;
  if (log.empty()) log = joinPath(history.adString("Iwd"), history.adString("UserLog"));
  return log.ends_with(kManagerLogEnding)
             ? cat(log.substr(0, log.size() - kManagerLogEnding.size()), kNodesLogEnding)
             : "";
}

std::vector<DagProgress> findDags(const history::Logs& all, const std::vector<eviction::JobStory>& stories) {
  // A DAG is known by its nodes log, which stays the same when it is submitted again, or else by its DAGMan
  // job.
  std::map<std::int64_t, std::string> logOfManager;
  for (const eviction::JobStory& story : stories) {
    const std::optional<std::int64_t> manager = story.history.adInteger("DAGManJobId");
    const std::string log = manager ? logEndingIn(all, story.history.job, kNodesLogEnding) : "";
    if (manager && !log.empty()) logOfManager[*manager] = log;
  }
  std::map<std::string, DagProgress> dags;
  std::map<std::string, std::map<std::string, std::vector<const eviction::JobStory*>>> nodes;
  for (const eviction::JobStory& story : stories) {
    if (story.history.node().empty()) continue;
    const std::optional<std::int64_t> manager = story.history.adInteger("DAGManJobId");
    std::string log = manager && logOfManager.contains(*manager)
                          ? logOfManager[*manager]
                          : logEndingIn(all, story.history.job, kNodesLogEnding);
    const history::JobEvent* submission = story.history.submission();
    const std::string key = !log.empty()            ? log
                            : manager               ? cat(*manager)
                            : submission != nullptr ? all.files[submission->line.file].path
                                                    : "";
    if (log.empty() && manager) log = story.history.ad->string("DAGManNodesLog");
    DagProgress& dag = dags[key];
    if (log.ends_with(kNodesLogEnding))
      dag.name = fileName(std::string_view(log).substr(0, log.size() - kNodesLogEnding.size()));
    if (manager) dag.manager = static_cast<int>(*manager);
    std::vector<const eviction::JobStory*>& jobs = nodes[key][story.history.node()];
    if (!jobs.empty() && jobs.front()->history.job.cluster != story.history.job.cluster) jobs.clear();
    jobs.push_back(&story);
  }
  std::vector<DagProgress> result;
  for (auto& [key, dag] : dags) {
    for (const auto& [name, jobs] : nodes[key]) {
      std::optional<OpenNode> worst;
      // A POST script has the last word, whatever became of the job.
      const bool passed = std::ranges::any_of(jobs, [](const eviction::JobStory* one) {
        return lastPostScript(one->history) != nullptr && failedPostScript(one->history) == nullptr;
      });
      for (const eviction::JobStory* story : jobs) {
        const std::optional<OpenNode> node = passed ? std::nullopt : asOpenNode(*story);
        if (node && (!worst || (node->isStuck() && (!worst->isStuck() || worst->state == "removed"))))
          worst = node;
      }
      if (worst) dag.open.push_back(*worst);
      if (!worst) ++dag.done;
    }
    // DAGMan removes the other nodes when one fails, so those come after it.
    const auto weight = [](const OpenNode& node) {
      return std::pair(!node.isStuck() ? 2 : node.state == "removed" ? 1 : 0, node.job);
    };
    std::ranges::sort(dag.open, {}, weight);
    result.push_back(std::move(dag));
  }
  return result;
}

std::string describeDag(const DagProgress& dag) {
  if (dag.open.empty())
    return cat(
        "has no node that holds it up: ",
        dag.done == 1 ? "the one that was submitted has" : cat("all ", dag.done, " that were submitted have"),
        " finished");
  const OpenNode& first = dag.open.front();
  const auto alike = std::ranges::count(dag.open, first.isStuck(), &OpenNode::isStuck);
  return cat(first.isStuck() ? "is held up by" : "is waiting for",
             alike > 1 ? cat(' ', alike, " nodes, first") : "", " node ", first.name, " (job ",
             first.job.text(), "), which ", first.what);
}

}  // namespace condor_policy::why
