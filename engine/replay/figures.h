// What jobs waited, used and lost: in all, by user, by group and over time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/replay/workload.h"

namespace condor_policy::replay {

// "rank-preemption", "drain" and so on, as `why` names them.
std::string_view causeName(simulate::RunEnding ending);

// All times are seconds.
struct JobFigures {
  std::size_t jobs = 0;
  std::size_t completed = 0;
  std::size_t removed = 0;
  // Of those that are still in the queue at the end, or that the schedd refused.
  std::size_t neverStarted = 0;
  std::size_t holds = 0;
  // From submission to the start of the first run, of the jobs that had one.
  std::optional<double> meanWait;
  std::optional<double> wait95;
  std::optional<double> maxWait;
  // From submission to completion.
  std::optional<double> meanTurnaround;
  // Work that a checkpoint saved counts as completed.
  double coreSecondsCompleted = 0;
  double coreSecondsLost = 0;
  double gpuSecondsCompleted = 0;
  double gpuSecondsLost = 0;
  // Runs that did not complete. A history does not give their causes.
  std::size_t evictions = 0;
  std::map<std::string_view, std::size_t> evictionsByCause;
  // From the first submission to the end of the last run.
  std::int64_t makespan = 0;
  // The part of the pool's cores that these jobs had, over the makespan of all jobs.
  std::optional<double> utilisation;

  std::size_t unfinished() const { return jobs - completed - removed; }
};

// Periods of equal length from the first submission on.
class UseOverTime {
 public:
  UseOverTime(std::int64_t start, std::size_t groups) : start_(start), rows_(groups + 1) {}

  void addRun(std::size_t group, std::int64_t from, std::int64_t to, double cores) {
    add(group + 1, from, to, cores);
  }
  void addWait(std::int64_t from, std::int64_t to) { add(0, from, to, 1); }
  // To twice their length.
  void mergePeriods();

  std::int64_t period() const { return period_; }
  std::size_t periods() const;
  // The means over each of so many periods.
  std::vector<double> coresOf(std::size_t group, std::size_t periods) const {
    return meansOf(group + 1, periods);
  }
  std::vector<double> waitingJobs(std::size_t periods) const { return meansOf(0, periods); }

 private:
  void add(std::size_t row, std::int64_t from, std::int64_t to, double amount);
  std::vector<double> meansOf(std::size_t row, std::size_t periods) const;

  std::int64_t start_;
  std::int64_t period_ = 1;
  std::vector<std::vector<double>> rows_;
};

struct PoolFigures {
  JobFigures totals;
  // As in the Workload.
  std::vector<JobFigures> users;
  std::vector<JobFigures> groups;
};

struct JobSize {
  float cores = 1;
  float gpus = 0;

  // For a job as it is submitted, and as the history has it.
  static JobSize of(const classad::Ad& job, const classad::Ad& finished);
};

// Adds up what happens to the jobs of a workload, each known by its index there.
class JobTally {
 public:
  explicit JobTally(const Workload& workload);

  void setSize(std::size_t job, JobSize size) { jobs_[job].size = size; }
  void addRun(const simulate::EndedRun& run);
  void addHold(std::size_t job);
  void addDeparture(std::size_t job, std::int64_t time, bool completed);
  // For a history, which has only sums.
  void addOutcome(std::size_t job, const PastOutcome& outcome);

  bool hasStarted(std::size_t job) const { return jobs_[job].firstStart.has_value(); }
  PoolFigures figures(double poolCores) const;
  UseOverTime overTime() const;

 private:
  struct JobCourse {
    JobSize size;
    std::optional<std::int64_t> firstStart;
    std::optional<std::int64_t> lastEnd;
    std::optional<std::int64_t> left;
    bool completed = false;
    // It has run as far as the history follows it, and counts as still in the queue.
    bool outlastsHistory = false;
  };

  template <typename Add>
  void addToSums(std::size_t job, const Add& add);
  void addSeconds(std::size_t job, std::int64_t kept, std::int64_t lost);
  JobFigures withJobs(JobFigures sums, const std::vector<std::size_t>& jobs) const;

  const Workload& workload_;
  std::vector<JobCourse> jobs_;
  PoolFigures sums_;
  UseOverTime overTime_;
};

}  // namespace condor_policy::replay
