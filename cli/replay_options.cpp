#include "cli/replay_options.h"

#include <utility>

#include "cli/progress.h"

namespace condor_policy::cli {
namespace {

constexpr std::int64_t kMostSeededRuns = 100;

Result<replay::ReplayOptions> readReplayOptions(const Invocation& invocation) {
  const Result<std::optional<std::int64_t>> seed = invocation.integer("--seed", 0, INT32_MAX);
  if (!seed) return seed.error();
  const Result<std::optional<std::int64_t>> runs = invocation.integer("--runs", 1, kMostSeededRuns);
  if (!runs) return runs.error();
  const Result<std::optional<std::int64_t>> exitTime = invocation.integer("--exit-time", 0, INT32_MAX);
  if (!exitTime) return exitTime.error();
  return replay::ReplayOptions{.seed = static_cast<std::uint64_t>(seed->value_or(1)),
                               .runs = *runs,
                               .exitTime = exitTime->value_or(0)};
}

}  // namespace

std::vector<Option> replayOptions() {
  return {
      {"--history", "FILE",
       "the output of condor_history -long or -json, with or without -epochs, or an event log", true},
      {"--seed", "N", "the first seed for ties and other chance (default: 1)"},
      {"--runs", "N", "replay each policy with N seeds (default: 5, or fewer for a long history)"},
      {"--exit-time", "SECONDS", "how long a job takes to exit when it is asked to vacate (default: 0)"},
  };
}

Result<ReplayInputs> readReplayInputs(const Invocation& invocation) {
  if (!invocation.has("--history"))
    return errorWithHint("no history was given", "give --history the output of condor_history -long");
  const Result<replay::ReplayOptions> options = readReplayOptions(invocation);
  if (!options) return options.error();
  const simulate::SnapshotRequest request{.slotFiles = invocation.values("--slots"),
                                          .priorityFile = invocation.value("--userprio"),
                                          .machines = invocation.values("--machine"),
                                          .version = invocation.version().value_or(CondorVersion())};
  const Progress progress("reading the history");
  Result<simulate::SnapshotFiles> files = simulate::readSnapshotFiles(request, invocation.sources());
  if (!files) return files.error();
  Result<replay::Workload> workload =
      replay::readWorkload(invocation.values("--history"), invocation.sources(), request.version);
  if (!workload) return workload.error();
  return ReplayInputs{*std::move(workload), request, *std::move(files), *options};
}

Result<replay::Hindsight> replayHistory(const ReplayInputs& inputs, const pool::Pool& present,
                                        const pool::Pool* proposed) {
  const Result<simulate::LoadedSnapshot> loaded =
      simulate::assembleSnapshot(inputs.request, inputs.files, present);
  if (!loaded) return loaded.error();
  Progress progress("replaying " + counted(inputs.workload.jobs.size(), "job"));
  replay::ReplayOptions options = inputs.options;
  options.onProgress = [&](double done) { progress.setAmount(cat(static_cast<int>(100 * done), '%')); };
  Result<replay::Hindsight> hindsight = replay::replayWorkload(inputs.workload, *loaded, proposed, options);
  if (!hindsight) return hindsight;
  for (const Diagnostic& warning : hindsight->caveats.warnings) Invocation::warn(warning);
  return hindsight;
}

}  // namespace condor_policy::cli
