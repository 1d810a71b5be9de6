// The options that give a history and the pool that it ran on, shared by `replay` and `diff`.
#pragma once

#include <vector>

#include "cli/command.h"
#include "engine/replay/replay.h"

namespace condor_policy::cli {

// --history, --seed, --runs and --exit-time. The slots come from some of snapshotOptions().
std::vector<Option> replayOptions();

struct ReplayInputs {
  replay::Workload workload;
  simulate::SnapshotRequest request;
  simulate::SnapshotFiles files;
  replay::ReplayOptions options;
};

Result<ReplayInputs> readReplayInputs(const Invocation& invocation);
// With progress, and the warnings printed. `proposed` may be null.
Result<replay::Hindsight> replayHistory(const ReplayInputs& inputs, const pool::Pool& present,
                                        const pool::Pool* proposed);

}  // namespace condor_policy::cli
