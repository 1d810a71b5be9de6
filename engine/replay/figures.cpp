#include "engine/replay/figures.h"

#include <algorithm>
#include <numeric>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/dedicated.h"

namespace condor_policy::replay {
namespace {

constexpr std::int64_t kMostPeriods = 160;

}  // namespace

std::string_view causeName(simulate::RunEnding ending) {
  using enum simulate::RunEnding;
  switch (ending) {
    case RankPreemption: return "rank-preemption";
    case PriorityPreemption: return "priority-preemption";
    case StartdPreempt: return "startd-preempt";
    case StartdHold: return "startd-hold";
    case Drain: return "drain";
    case JobPolicy: return "job-policy";
    case SystemPolicy: return "system-policy";
    case UserRemove: return "user-remove";
    case Completed:
    case CutOff: break;
  }
  return "not-evicted";
}

void UseOverTime::add(std::size_t row, std::int64_t from, std::int64_t to, double amount) {
  if (to <= from) return;
  from -= start_;
  to -= start_;
  while (to > kMostPeriods * period_) mergePeriods();
  std::vector<double>& sums = rows_[row];
  sums.resize(std::max(sums.size(), static_cast<std::size_t>((to - 1) / period_ + 1)));
  for (std::int64_t at = from / period_; at * period_ < to; ++at) {
    sums[static_cast<std::size_t>(at)] +=
        amount * static_cast<double>(std::min(to, (at + 1) * period_) - std::max(from, at * period_));
  }
}

void UseOverTime::mergePeriods() {
  period_ *= 2;
  for (std::vector<double>& sums : rows_) {
    std::vector<double> merged((sums.size() + 1) / 2);
    for (std::size_t at = 0; at < sums.size(); ++at) merged[at / 2] += sums[at];
    sums = std::move(merged);
  }
}

std::size_t UseOverTime::periods() const {
  std::size_t most = 0;
  for (const std::vector<double>& sums : rows_) most = std::max(most, sums.size());
  return most;
}

std::vector<double> UseOverTime::meansOf(std::size_t row, std::size_t periods) const {
  std::vector<double> means = rows_[row];
  means.resize(periods);
  for (double& mean : means) mean /= static_cast<double>(period_);
  return means;
}

JobSize JobSize::of(const classad::Ad& job, const classad::Ad& finished) {
  const auto nodes = static_cast<double>(negotiator::isParallel(job) ? negotiator::nodesOf(job) : 1);
  const auto amountOf = [&](classad::Name request, classad::Name given, double otherwise) {
    // A request may depend on the slot, as a whole-machine job's does.
    std::optional<double> amount = negotiator::numberIn(job, request);
    if (!amount) amount = negotiator::numberIn(finished, given);
    return static_cast<float>(nodes * (amount >= 0.0 && amount < 1e9 ? *amount : otherwise));
  };
  return {amountOf("RequestCpus", "CpusProvisioned", 1), amountOf("RequestGPUs", "GPUsProvisioned", 0)};
}

JobTally::JobTally(const Workload& workload)
    : workload_(workload),
      jobs_(workload.jobs.size()),
      sums_{.users = std::vector<JobFigures>(workload.users.size()),
            .groups = std::vector<JobFigures>(workload.groups.size())},
      overTime_(workload.start(), workload.groups.size()) {}

template <typename Add>
void JobTally::addToSums(std::size_t job, const Add& add) {
  add(sums_.totals);
  add(sums_.users[workload_.jobs[job].user]);
  add(sums_.groups[workload_.jobs[job].group]);
}

void JobTally::addSeconds(std::size_t job, std::int64_t kept, std::int64_t lost) {
  const double cores = jobs_[job].size.cores;
  const double gpus = jobs_[job].size.gpus;
  addToSums(job, [&](JobFigures& sums) {
    sums.coreSecondsCompleted += cores * static_cast<double>(kept);
    sums.coreSecondsLost += cores * static_cast<double>(lost);
    sums.gpuSecondsCompleted += gpus * static_cast<double>(kept);
    sums.gpuSecondsLost += gpus * static_cast<double>(lost);
  });
}

void JobTally::addRun(const simulate::EndedRun& run) {
  JobCourse& job = jobs_[run.job];
  const PastJob& past = workload_.jobs[run.job];
  overTime_.addWait(job.lastEnd.value_or(past.submitted), run.from);
  overTime_.addRun(past.group, run.from, run.to, job.size.cores);
  if (!job.firstStart) job.firstStart = run.from;
  job.lastEnd = run.to;
  job.outlastsHistory = run.ending == simulate::RunEnding::CutOff && past.plan.ending == run.ending;
  const std::int64_t lost = job.outlastsHistory ? 0 : run.lostSeconds;
  addSeconds(run.job, run.to - run.from - lost, lost);
  if (run.ending == simulate::RunEnding::Completed || run.ending == simulate::RunEnding::CutOff) return;
  addToSums(run.job, [&run](JobFigures& sums) {
    ++sums.evictions;
    ++sums.evictionsByCause[causeName(run.ending)];
  });
}

void JobTally::addHold(std::size_t job) {
  addToSums(job, [](JobFigures& sums) { ++sums.holds; });
}

void JobTally::addDeparture(std::size_t job, std::int64_t time, bool completed) {
  if (jobs_[job].outlastsHistory) return;
  overTime_.addWait(jobs_[job].lastEnd.value_or(workload_.jobs[job].submitted), time);
  jobs_[job].left = time;
  jobs_[job].completed = completed;
}

void JobTally::addOutcome(std::size_t index, const PastOutcome& outcome) {
  JobCourse& job = jobs_[index];
  job.firstStart = outcome.firstStart;
  job.left = outcome.left;
  job.completed = outcome.completed;
  job.lastEnd = outcome.completed ? outcome.left : outcome.ranUntil;
  addSeconds(index, outcome.keptSeconds, outcome.lostSeconds);
  addToSums(index, [&outcome](JobFigures& sums) { sums.evictions += outcome.evictions; });
}

JobFigures JobTally::withJobs(JobFigures sums, const std::vector<std::size_t>& jobs) const {
  std::vector<double> waits;
  std::vector<double> turnarounds;
  for (const std::size_t index : jobs) {
    const JobCourse& job = jobs_[index];
    const std::int64_t submitted = workload_.jobs[index].submitted;
    ++sums.jobs;
    sums.completed += job.completed ? 1 : 0;
    sums.removed += job.left && !job.completed ? 1 : 0;
    sums.neverStarted += job.left || job.firstStart || job.completed ? 0 : 1;
    if (job.firstStart) waits.push_back(static_cast<double>(*job.firstStart - submitted));
    if (job.completed && job.left) turnarounds.push_back(static_cast<double>(*job.left - submitted));
    if (job.lastEnd)
      sums.makespan = std::max(sums.makespan, *job.lastEnd - workload_.jobs[jobs.front()].submitted);
  }
  const auto meanOf = [](const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  };
  if (!turnarounds.empty()) sums.meanTurnaround = meanOf(turnarounds);
  if (waits.empty()) return sums;
  sums.meanWait = meanOf(waits);
  sums.maxWait = std::ranges::max(waits);
  const auto percentile = waits.begin() + static_cast<std::ptrdiff_t>((waits.size() * 95 + 99) / 100 - 1);
  std::nth_element(waits.begin(), percentile, waits.end());
  sums.wait95 = *percentile;
  return sums;
}

PoolFigures JobTally::figures(double poolCores) const {
  std::vector<std::size_t> all(jobs_.size());
  std::iota(all.begin(), all.end(), 0);
  std::vector<std::vector<std::size_t>> ofUsers(sums_.users.size());
  std::vector<std::vector<std::size_t>> ofGroups(sums_.groups.size());
  for (const std::size_t job : all) {
    ofUsers[workload_.jobs[job].user].push_back(job);
    ofGroups[workload_.jobs[job].group].push_back(job);
  }
  PoolFigures figures{withJobs(sums_.totals, all)};
  const double capacity = poolCores * static_cast<double>(figures.totals.makespan);
  const auto withUtilisation = [capacity](JobFigures some) {
    if (capacity > 0) some.utilisation = (some.coreSecondsCompleted + some.coreSecondsLost) / capacity;
    return some;
  };
  figures.totals = withUtilisation(figures.totals);
  for (std::size_t user = 0; user < ofUsers.size(); ++user)
    figures.users.push_back(withUtilisation(withJobs(sums_.users[user], ofUsers[user])));
  for (std::size_t group = 0; group < ofGroups.size(); ++group)
    figures.groups.push_back(withUtilisation(withJobs(sums_.groups[group], ofGroups[group])));
  return figures;
}

// The jobs that are left wait for as long as any other runs.
UseOverTime JobTally::overTime() const {
  std::int64_t end = workload_.jobs.back().submitted;
  for (const JobCourse& job : jobs_) end = std::max(end, job.lastEnd.value_or(end));
  UseOverTime all = overTime_;
  for (std::size_t job = 0; job < jobs_.size(); ++job) {
    if (!jobs_[job].left && !jobs_[job].outlastsHistory)
      all.addWait(jobs_[job].lastEnd.value_or(workload_.jobs[job].submitted), end);
  }
  return all;
}

}  // namespace condor_policy::replay
