#include "cli/snapshot_options.h"

#include <utility>

#include "cli/pool_options.h"
#include "cli/progress.h"

namespace condor_policy::cli {

std::vector<Option> snapshotOptions() {
  return {
      {"--jobs", "FILE", "the output of condor_q -long, or a submit file", true},
      {"--running", "FILE", "like --jobs, but these are given slots first, evicting nobody", true},
      {"--slots", "FILE", "the output of condor_status -long (default: slots made from the config)", true},
      {"--machine", "NAME[:KEY=VALUE,...]",
       "hardware for slots made from the config: cpus, memory, gpus, count", true},
      {"--userprio", "FILE", "the output of condor_userprio -long -allusers"},
      {"--prio", "USER=N", "a submitter's effective priority; lower is better", true},
      {"--now", "EPOCH", "the time of the cycle (default: the time in the ads)"},
  };
}

Result<simulate::LoadedSnapshot> loadSnapshot(const Invocation& invocation, const pool::Pool* pool) {
  const Result<std::optional<std::int64_t>> now = invocation.integer("--now", 0, simulate::kLatestTime);
  if (!now) return now.error();
  if (!invocation.has("--jobs"))
    return errorWithHint("no jobs were given", "give --jobs a submit file or the output of condor_q -long");
  const simulate::SnapshotRequest request{.slotFiles = invocation.values("--slots"),
                                          .runningFiles = invocation.values("--running"),
                                          .jobFiles = invocation.values("--jobs"),
                                          .priorityFile = invocation.value("--userprio"),
                                          .priorities = invocation.values("--prio"),
                                          .machines = invocation.values("--machine"),
                                          .now = *now,
                                          .version = invocation.version().value_or(CondorVersion())};
  Result<simulate::SnapshotFiles> files = withProgress(
      "reading the ads", [&] { return simulate::readSnapshotFiles(request, invocation.sources()); });
  if (!files) return files.error();
  const Result<pool::Pool> loaded =
      pool != nullptr ? *pool : loadPool(invocation, {.version = files->version()});
  if (!loaded) return loaded.error();
  if (pool == nullptr) warnOfRefusals(*loaded);
  return simulate::assembleSnapshot(request, *std::move(files), *loaded);
}

}  // namespace condor_policy::cli
