#include <algorithm>

#include "cli/keep_until_exit.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "cli/snapshot_options.h"
#include "engine/negotiator/ads.h"
#include "explain/cycle/report.h"

namespace condor_policy::cli {
namespace {

// A week of cycles at the usual interval.
constexpr std::int64_t kMostCycles = 10'080;
constexpr std::int64_t kMostArrivals = 1'000'000;
constexpr std::size_t kRowsOfCycleShown = 20;

std::size_t cyclesUntilAllArrive(const simulate::Snapshot& snapshot, std::size_t arrivals) {
  const auto idle = std::ranges::count_if(snapshot.jobs, [](const classad::Ad& job) {
    return negotiator::isIdle(job) && negotiator::needsSlot(job);
  });
  const std::size_t jobs =
      static_cast<std::size_t>(idle) - std::min<std::size_t>(idle, snapshot.placedFirst.size());
  return std::clamp<std::size_t>((jobs + arrivals - 1) / arrivals, 1, kMostCycles);
}

Result<simulate::SimulationOptions> readSimulationOptions(const Invocation& invocation,
                                                          const simulate::Snapshot& snapshot) {
  const Result<std::optional<std::int64_t>> cycles = invocation.integer("--cycles", 1, kMostCycles);
  if (!cycles) return cycles.error();
  const Result<std::optional<std::int64_t>> arrivals = invocation.integer("--arrivals", 1, kMostArrivals);
  if (!arrivals) return arrivals.error();
  simulate::SimulationOptions options;
  if (*arrivals) {
    options.arrivals = static_cast<std::size_t>(**arrivals);
    options.cycles = cyclesUntilAllArrive(snapshot, *options.arrivals);
  }
  if (*cycles) options.cycles = static_cast<std::size_t>(**cycles);
  return options;
}

Result<simulate::Simulation> simulateWithProgress(const simulate::LoadedSnapshot& scenario,
                                                  simulate::SimulationOptions options) {
  Progress progress("negotiating");
  options.onCycle = [&](std::size_t cycle) {
    progress.setAmount(cat("cycle ", cycle, " of ", options.cycles));
  };
  return simulate::run(scenario.pool, scenario.snapshot, options);
}

Result<ExitStatus> runSimulate(Invocation& invocation) {
  const Result<simulate::LoadedSnapshot>& scenario = keepUntilExit(loadSnapshot(invocation));
  if (!scenario) return scenario.error();
  const Result<simulate::SimulationOptions> options = readSimulationOptions(invocation, scenario->snapshot);
  if (!options) return options.error();
  std::optional<std::size_t> onlyJob;
  if (invocation.has("--job")) {
    const Result<std::size_t> job = findIdleJob(*scenario, invocation.value("--job"));
    if (!job) return job.error();
    onlyJob = *job;
  }
  const Result<simulate::Simulation>& simulation = keepUntilExit(simulateWithProgress(*scenario, *options));
  if (!simulation) return simulation.error();

  const simulate::Caveats caveats = caveatsOf(*scenario, *simulation);
  for (const Diagnostic& warning : caveats.warnings) Invocation::warn(warning);
  cycle::Summary summary = cycle::summarise(scenario->snapshot, *simulation, onlyJob);
  summary.assumptions.insert(summary.assumptions.begin(), caveats.assumptions.begin(),
                             caveats.assumptions.end());
  if (invocation.wantsJson()) {
    Invocation::printReport(cycle::toJson(summary));
  } else {
    const std::size_t rows = invocation.has("--all") ? SIZE_MAX : kRowsOfCycleShown;
    Invocation::print(cycle::renderText(summary, rows, Invocation::palette()));
  }
  return ExitStatus::Done;
}

}  // namespace

Command simulateCommand() {
  const std::vector<Option> options = {
      {"--cycles", "N", "run up to N cycles (default: 1, or with --arrivals until the last job has arrived)"},
      {"--arrivals", "N", "let N of the idle jobs arrive before each cycle, in order of id"},
      {"--job", "ID", "list only what happens to this idle job; all are still negotiated for"},
      {"--all", "", "list every row, however long the report"},
  };
  return {
      .name = "simulate",
      .summary = "Run whole negotiation cycles: who starts, who is evicted, who waits",
      .options = options + snapshotOptions() + poolOptions() + whatIfOptions(),
      .examples =
          {"condor-policy simulate --config hosts --jobs jobs.ads --slots slots.ads --userprio userprio.ads",
           "condor-policy simulate --jobs sweep.sub --machine node:cpus=16,count=5 --arrivals 1",
           "condor-policy simulate --jobs jobs.ads --slots slots.ads --set NEGOTIATOR_PRE_JOB_RANK=Cpus"},
      .run = runSimulate};
}

}  // namespace condor_policy::cli
