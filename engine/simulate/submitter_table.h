#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "engine/negotiator/job_queue.h"

namespace condor_policy::simulate {

using SubmitterId = std::size_t;

// The submitters of every schedd, with their queues. The negotiator has their counts as last advertised.
class SubmitterTable {
 public:
  // What a running job adds to the counts.
  struct RunningShare {
    SubmitterId submitter = 0;
    double weight = 0;
  };

  explicit SubmitterTable(bool usesSlotWeight) : usesSlotWeight_(usesSlotWeight) {}

  // Adds it if it is new.
  SubmitterId idOf(const std::string& name, const std::string& schedd);
  negotiator::Submitter& operator[](SubmitterId id) { return rows_[id].advertised; }

  // `jobs` is 1 or -1.
  void countIdle(SubmitterId id, int jobs, double weight);
  void countRunning(const RunningShare& share, int jobs);
  // Running jobs are read from their slots, so that the answer is the same whether or not their ads were
  // given. Nothing if the slot has no job, or a parallel one.
  std::optional<RunningShare> shareOf(const classad::Ad& slot);
  std::vector<std::optional<RunningShare>> sharesOf(const std::vector<classad::Ad>& slots);

  bool anyIdle() const { return idleJobs_ > 0; }
  bool anyChanged() const { return !changed_.empty(); }
  void advertise();
  // Those that are advertised with jobs: in the order of their first jobs, or with a seed in any one.
  std::vector<SubmitterId> roster(std::optional<std::uint64_t> seed) const;

 private:
  struct SubmitterRow {
    negotiator::Submitter advertised;
    std::size_t idleJobs = 0;
    std::size_t runningJobs = 0;
    double weight = 0;
    bool changed = false;
  };

  SubmitterId nearest(const std::string& name, const std::string& schedd);
  double weightOf(const classad::Ad& slot) const;
  void addWeight(SubmitterId id, double weight);

  bool usesSlotWeight_;
  std::deque<SubmitterRow> rows_;
  std::map<std::pair<std::string, std::string>, SubmitterId> ids_;
  std::vector<SubmitterId> changed_;
  std::size_t idleJobs_ = 0;
};

}  // namespace condor_policy::simulate
