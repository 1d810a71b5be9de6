#include "engine/replay/replay.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <map>
#include <tuple>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/replay/added_admission.h"
#include "engine/replay/assumptions.h"
#include "engine/replay/broken_policy.h"
#include "engine/replay/empty_pool.h"
#include "engine/schedd/job_state.h"
#include "engine/simulate/policy_caveats.h"
#include "engine/source/parallel.h"

namespace condor_policy::replay {
namespace {

constexpr std::size_t kJobsBetweenReports = 10'000;

std::size_t usualRuns(std::size_t jobs) { return jobs <= 20'000 ? 5 : jobs <= 200'000 ? 3 : 1; }

// All that the runs of one policy share.
struct PolicyStage {
  PolicyStage(const pool::Pool& recordedUnder, const pool::Pool& played)
      : pool(played), startds(played), admission(recordedUnder, played) {}

  const pool::Pool& pool;
  simulate::Startds startds;
  AddedAdmission admission;
  PolicyRuns result;
};

std::optional<Diagnostic> prepare(const Workload& workload, const simulate::LoadedSnapshot& loaded,
                                  PolicyStage& stage) {
  const Result<simulate::Simulation> blank = simulate::withPoliciesOf(stage.pool);
  if (!blank) return blank.error();
  simulate::Simulation& setting = stage.result.setting = *blank;
  const Result<std::vector<Diagnostic>> broken = findBrokenPolicy(loaded.pool, stage.pool);
  if (!broken) return broken.error();
  simulate::Snapshot snapshot = loaded.snapshot;
  snapshot.now = workload.start();
  Result<simulate::StartingSlots> starting = emptyPool(loaded.pool, stage.pool, snapshot, stage.startds);
  if (!starting) return starting.error();
  if (!workload.census.readsChildLists) dropUnreadChildLists(stage.pool, starting->slots);
  for (const classad::Ad& slot : starting->slots) {
    if (!negotiator::isTrueIn(slot, "BackfillSlot"))
      stage.result.cores += negotiator::numberIn(slot, "Cpus").value_or(0);
  }
  setting.slotsBefore = std::move(starting->slots);
  setting.assumptions = std::move(starting->assumptions);
  setting.warnings = std::move(starting->warnings);
  addAll(setting.warnings, *broken);
  setting.waitingJobs = workload.jobs.size();
  snapshot.jobs = sampleOfJobs(workload);
  simulate::addPolicyCaveats(stage.pool, snapshot, setting);
  addAll(setting.warnings, stage.admission.warnings());
  return std::nullopt;
}

// One run, with the jobs known by their indexes in the workload.
class SeededReplay : public simulate::PoolObserver {
 public:
  SeededReplay(const Workload& workload, const PolicyStage& stage, const negotiator::Priorities& priorities,
               const simulate::Habits& habits)
      : workload_(workload),
        stage_(stage),
        startds_(stage.startds),
        timing_(simulate::readTiming(stage.pool, habits)),
        tally_(workload),
        simulator_({.policy = stage.result.setting.policy,
                    .scheddPolicy = stage.result.setting.scheddPolicy,
                    .timing = &timing_,
                    .now = workload.start(),
                    .priorities = priorities},
                   stage.result.setting.slotsBefore, startds_, *this) {}

  // `onJobsDone` gets how many more have left the queue.
  SeededRun play(std::function<void(std::size_t)> onJobsDone) && {
    onJobsDone_ = std::move(onJobsDone);
    for (std::size_t index = 0; index < workload_.jobs.size(); ++index) {
      const PastJob& past = workload_.jobs[index];
      const Result<classad::Ad, std::string> job =
          stage_.admission.admit(schedd::asSubmitted(past.plan.usage), past.submitted);
      if (!job) {
        noteStuck(index, StuckFate::Refused, {.subject = job.error()});
        continue;
      }
      tally_.setSize(index, JobSize::of(*job, past.plan.usage));
      indexes_.push_back(index);
      simulator_.submit(past.submitted, *job, past.plan);
    }
    simulator_.runToEnd();
    for (const std::size_t job : simulator_.heldJobs()) noteStuck(indexes_[job], StuckFate::Held, {});
    for (const negotiator::IdleJob& idle : simulator_.idleJobs()) {
      const bool hasStarted = tally_.hasStarted(indexes_[idle.job]);
      noteStuck(indexes_[idle.job], hasStarted ? StuckFate::NeverFinish : StuckFate::NeverStart,
                hasStarted ? negotiator::IdleJob() : idle);
    }
    SeededRun run{
        timing_.habits.seed, tally_.figures(stage_.result.cores), tally_.overTime(), {}, unknownOn_};
    for (auto& [key, jobs] : stuck_) run.stuck.push_back(std::move(jobs));
    std::ranges::stable_sort(run.stuck, std::greater(), &StuckJobs::count);
    return run;
  }

  void runEnded(const simulate::EndedRun& run) override {
    simulate::EndedRun renumbered = run;
    renumbered.job = indexes_[run.job];
    tally_.addRun(renumbered);
  }
  void jobHeld(std::size_t job) override { tally_.addHold(indexes_[job]); }
  void jobLeft(std::size_t job, std::int64_t time, bool completed) override {
    tally_.addDeparture(indexes_[job], time, completed);
    if (++jobsDone_ % kJobsBetweenReports == 0) onJobsDone_(kJobsBetweenReports);
  }
  void policyUnknown(const classad::Ad& slot) override {
    if (unknownOn_.empty()) unknownOn_ = negotiator::machineOf(slot);
  }

 private:
  void noteStuck(std::size_t job, StuckFate kind, const negotiator::IdleJob& why) {
    const PastJob& past = workload_.jobs[job];
    StuckJobs& alike = stuck_[{past.user, kind, why.reason, why.subject}];
    if (alike.count++ == 0) alike = {kind, past.user, why, 1, negotiator::idOf(past.plan.usage).text()};
  }

  const Workload& workload_;
  const PolicyStage& stage_;
  simulate::Startds startds_;
  simulate::Timing timing_;
  JobTally tally_;
  // By the simulator's number for a job, which leaves out those that were refused.
  std::vector<std::size_t> indexes_;
  std::map<std::tuple<std::size_t, StuckFate, negotiator::IdleReason, std::string>, StuckJobs> stuck_;
  std::string unknownOn_;
  std::size_t jobsDone_ = 0;
  std::function<void(std::size_t)> onJobsDone_;
  simulate::Simulator simulator_;
};

// Its figures, unlike the means, belong together.
std::size_t nearestToTheMean(const std::vector<SeededRun>& runs) {
  std::vector<double> distances(runs.size());
  const auto addDistances = [&](double weight, const auto& figureOf) {
    double mean = 0;
    for (const SeededRun& run : runs) mean += figureOf(run.figures) / static_cast<double>(runs.size());
    for (std::size_t at = 0; at < runs.size() && mean > 0; ++at)
      distances[at] += weight * std::abs(figureOf(runs[at].figures) - mean) / mean;
  };
  addDistances(1, [](const PoolFigures& all) { return all.totals.meanWait.value_or(0); });
  addDistances(1, [](const PoolFigures& all) { return all.totals.meanTurnaround.value_or(0); });
  addDistances(1, [](const PoolFigures& all) { return all.totals.coreSecondsLost; });
  addDistances(1, [](const PoolFigures& all) { return static_cast<double>(all.totals.makespan); });
  const std::size_t users = runs.front().figures.users.size();
  for (std::size_t user = 0; user < users; ++user) {
    addDistances(1 / static_cast<double>(users),
                 [user](const PoolFigures& all) { return all.users[user].meanTurnaround.value_or(0); });
  }
  return static_cast<std::size_t>(std::ranges::min_element(distances) - distances.begin());
}

PoolFigures figuresOfHistory(const Workload& workload, double cores) {
  JobTally tally(workload);
  for (std::size_t index = 0; index < workload.jobs.size(); ++index) {
    if (index % kJobsBetweenReports == 0) workload.dropPages();
    const classad::Ad& finished = workload.jobs[index].plan.usage;
    tally.setSize(index, JobSize::of(finished, finished));
    tally.addOutcome(index, workload.jobs[index].outcome);
  }
  return tally.figures(cores);
}

// A daemon that is left out would get the built-in defaults, which nobody means.
std::optional<Diagnostic> findMissingDaemon(const pool::Pool& present, const pool::Pool& proposed) {
  using enum pool::DaemonKind;
  for (const pool::DaemonKind kind : {Negotiator, Schedd, Startd}) {
    if (present.daemons(kind).empty() || !proposed.daemons(kind).empty()) continue;
    return Diagnostic{cat("the proposed configuration has no host that runs a ",
                          toLower(pool::subsystemName(kind)), ", and the present one has"),
                      {},
                      {{{}, "give the whole of it, or change single knobs with --set"}}};
  }
  return std::nullopt;
}

}  // namespace

Result<Hindsight> replayWorkload(const Workload& workload, const simulate::LoadedSnapshot& loaded,
                                 const pool::Pool* proposed, const ReplayOptions& options) {
  std::deque<PolicyStage> stages;
  stages.emplace_back(loaded.pool, loaded.pool);
  if (proposed != nullptr) {
    if (auto error = findMissingDaemon(loaded.pool, *proposed)) return *std::move(error);
    stages.emplace_back(loaded.pool, *proposed);
  }
  for (PolicyStage& stage : stages) {
    if (auto error = prepare(workload, loaded, stage)) return *std::move(error);
  }

  const std::size_t runs = options.runs.value_or(usualRuns(workload.jobs.size()));
  std::vector<std::optional<SeededRun>> results(runs * stages.size());
  std::atomic<std::size_t> done = 0;
  const auto onJobsDone = [&](std::size_t jobs) {
    workload.dropPages();
    const auto all = static_cast<double>(results.size() * workload.jobs.size());
    if (options.onProgress) options.onProgress(static_cast<double>(done += jobs) / all);
  };
  forEachTask(results.size(), [&](std::size_t task) {
    const simulate::Habits habits{options.seed + task % runs,
                                  workload.reuseDelay.value_or(simulate::kUsualReuseDelay), options.exitTime};
    results[task] =
        SeededReplay(workload, stages[task / runs], loaded.snapshot.priorities, habits).play(onJobsDone);
    onJobsDone(workload.jobs.size() % kJobsBetweenReports);
  });
  for (std::size_t task = 0; task < results.size(); ++task)
    stages[task / runs].result.runs.push_back(*std::move(results[task]));
  for (PolicyStage& stage : stages) stage.result.typical = nearestToTheMean(stage.result.runs);

  Hindsight hindsight{.users = workload.users,
                      .groups = workload.groups,
                      .start = workload.start(),
                      .lastSubmission = workload.jobs.back().submitted,
                      .history = figuresOfHistory(workload, stages.front().result.cores),
                      .present = std::move(stages.front().result)};
  for (const auto& [why, count] : workload.skipped) hindsight.skipped += count;
  if (proposed != nullptr) {
    hindsight.proposed = std::move(stages.back().result);
    hindsight.endedByChangedPolicy = countEndedByChangedPolicy(workload, loaded.pool, *proposed);
  }
  hindsight.caveats = caveatsOfReplay(workload, loaded, proposed, options, hindsight);
  return hindsight;
}

}  // namespace condor_policy::replay
