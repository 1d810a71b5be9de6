#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>

#include "engine/classad/evaluate.h"
#include "engine/negotiator/policy.h"

namespace condor_policy::negotiator {

// Sorts a schedd's jobs, first to last: by priority, high first, and then by id.
inline constexpr std::array<std::string_view, 5> kQueuePriorities = {"PreJobPrio1", "PreJobPrio2", "JobPrio",
                                                                     "PostJobPrio1", "PostJobPrio2"};
using QueueOrder = std::array<std::int64_t, kQueuePriorities.size() + 2>;
QueueOrder queueOrderOf(const classad::Ad& job);

// What an idle job adds to its group's demand.
double idleWeightOf(const classad::Ad& job, const ScheddPolicy& policy, const classad::Context& context);

// An idle job, or one node of a parallel job.
struct QueuedJob {
  std::size_t job = 0;
  std::size_t autocluster = 0;
  // As the negotiator gets it.
  classad::Ad request;
};

struct QueuePlace {
  QueueOrder order = {};
  // Tells apart jobs that are otherwise equal.
  std::size_t serial = 0;

  friend auto operator<=>(const QueuePlace&, const QueuePlace&) = default;
};

// One submitter's idle jobs on one schedd, in the order in which they are offered.
class JobQueue {
 public:
  using ByPlace = std::map<QueuePlace, QueuedJob>;

  void add(const QueuePlace& place, QueuedJob job);
  // Nothing if it is not there.
  std::optional<QueuedJob> take(QueuePlace place);

  const ByPlace& jobs() const { return jobs_; }
  // The first job of each autocluster.
  const std::map<QueuePlace, const QueuedJob*>& firsts() const { return firsts_; }
  // The first job of an autocluster that comes after a place.
  std::optional<QueuePlace> nextOf(std::size_t autocluster, const QueuePlace& after) const;

  // The job to which the schedd gives a claim that is not for any waiting job in particular: the first that
  // matches the slot, is ranked no lower than the slot's job, and has just the `limits` that were paid for.
  // Jobs of the autocluster that the slot was `matchedFor` are taken to pass.
  std::optional<QueuePlace> firstThatFits(const classad::Ad& slot, const std::string& limits,
                                          const classad::Context& context,
                                          std::optional<std::size_t> matchedFor = {}) const;

 private:
  ByPlace jobs_;
  std::map<QueuePlace, const QueuedJob*> firsts_;
  std::unordered_map<std::size_t, std::set<QueuePlace>> byAutocluster_;
};

// A job's concurrency limits on a slot; empty if it has none.
std::string limitsOf(const classad::Ad& job, const classad::Ad& slot, const classad::Context& context);

// What a schedd tells the negotiator about one of its submitters. The counts hold for the whole cycle.
struct Submitter {
  std::string name;
  std::string schedd;
  // The dedicated scheduler, whose requests are the nodes of parallel jobs.
  bool dedicated = false;
  std::size_t idleJobs = 0;
  std::size_t runningJobs = 0;
  // The slot weight of both.
  double weight = 0;
  JobQueue queue = {};
};

}  // namespace condor_policy::negotiator
