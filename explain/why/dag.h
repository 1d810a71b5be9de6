#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "explain/eviction/story.h"

namespace condor_policy::why {

// A node that has not finished well.
struct OpenNode {
  std::string name;
  history::JobKey job;
  // "held", "failed", "removed", "waiting" or "running".
  std::string state;
  // What follows "it".
  std::string what;

  bool isStuck() const { return state != "waiting" && state != "running"; }
};

// A DAG, as the jobs of its nodes show it. Nodes that were never submitted are not seen.
struct DagProgress {
  // The DAG's file as its nodes log names it, else "".
  std::string name;
  // The cluster of its DAGMan job.
  std::optional<int> manager;
  std::size_t done = 0;
  // The stuck ones first.
  std::vector<OpenNode> open;
};

// Of a node that was tried several times, only the last try counts.
std::vector<DagProgress> findDags(const history::Logs& all, const std::vector<eviction::JobStory>& stories);

// Nothing unless it is a DAGMan job; then the path of its nodes log, or "" if that is not known.
std::optional<std::string> nodesLogOf(const history::Logs& all, const history::JobHistory& history);

// What follows "The DAG": "is held up by node fit (job 3.0): it ...".
std::string describeDag(const DagProgress& dag);

// The event of a POST script that made the node fail, or null.
const history::JobEvent* failedPostScript(const history::JobHistory& history);

}  // namespace condor_policy::why
