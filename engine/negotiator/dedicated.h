#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/negotiator/matchmaker.h"

// The part of a schedd that places parallel jobs. It asks the negotiator for slots, under a name of its own,
// only when it can see enough of them for a whole job.
namespace condor_policy::negotiator {

// Requests beyond this many nodes are planned as this many.
inline constexpr std::size_t kMaxParallelNodes = 100'000;

std::size_t nodesOf(const classad::Ad& job);
bool isDedicatedScheduler(std::string_view submitter);
// The job's Scheduler, or that of its schedd, or for a job of no known schedd the first that a slot names.
std::string dedicatedSchedulerOf(const classad::Ad& job, const std::vector<classad::Ad>& slots);
// One node, as the negotiator gets it: it takes only slots that name the scheduler and are not its own
// already.
classad::Ad nodeRequest(const classad::Ad& job, const std::string& scheduler);

// One proc of a parallel cluster, and what the scheduler decides for it.
struct ParallelPart {
  std::size_t job = 0;
  classad::Ad ad;
  // It starts with the scheduler, the nodes, and those of them that are held already.
  ParallelPlan plan;
  // Idle claims of the scheduler that go to this job.
  std::vector<std::string> claims = {};
  // Why it asks for no further node.
  std::optional<Refusal> refusal = {};
};
using ParallelCluster = std::vector<ParallelPart>;

// For one scheduler's idle clusters, in the order of its queue.
void planParallelJobs(const std::string& scheduler, std::vector<ParallelCluster>& clusters,
                      const std::vector<classad::Ad>& slots, bool fifo, const classad::Context& context);

}  // namespace condor_policy::negotiator
