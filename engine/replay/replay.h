// The jobs of a history again, under the policy that they ran under and perhaps under another.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/replay/figures.h"
#include "engine/simulate/inputs/loaded_snapshot.h"

namespace condor_policy::replay {

struct ReplayOptions {
  // The runs have this seed and those after it.
  std::uint64_t seed = 1;
  // For each policy. By default 5, or fewer for a long history.
  std::optional<std::size_t> runs = {};
  // See simulate::Habits.
  std::int64_t exitTime = 0;
  // Called now and then, from any thread, with the part of the work that is done.
  std::function<void(double)> onProgress = {};
};

enum class StuckFate : std::uint8_t { Refused, NeverStart, Held, NeverFinish };

// Some jobs of one user that are still there when the replay ends, for one reason.
struct StuckJobs {
  StuckFate kind = StuckFate::NeverStart;
  std::size_t user = 0;
  // For NeverStart. For Refused, the subject is the knob.
  negotiator::IdleJob why = {};
  std::size_t count = 0;
  std::string firstId = {};
};

struct SeededRun {
  std::uint64_t seed = 0;
  PoolFigures figures;
  UseOverTime overTime;
  // The most jobs first.
  std::vector<StuckJobs> stuck = {};
  // A machine whose policy for a running job was Unknown.
  std::string unknownOn = {};
};

struct PolicyRuns {
  // Its policies, its slots at the start, and what it assumes.
  simulate::Simulation setting;
  double cores = 0;
  std::vector<SeededRun> runs = {};
  // The run that is nearest to the mean of all.
  std::size_t typical = 0;

  const SeededRun& typicalRun() const { return runs[typical]; }
};

struct Hindsight {
  std::vector<std::string> users;
  std::vector<std::string> groups;
  std::int64_t start = 0;
  std::int64_t lastSubmission = 0;
  std::size_t skipped = 0;
  // What really happened.
  PoolFigures history;
  PolicyRuns present;
  std::optional<PolicyRuns> proposed = {};
  // By user, with a proposal: the jobs that a limit ended which it changes. Nobody knows their real length.
  std::vector<std::size_t> endedByChangedPolicy = {};
  simulate::Caveats caveats = {};
};

// `loaded` has the policy that the jobs ran under, the slots or machines, and the priorities at the start.
// `proposed` may be null. The result points into both pools.
Result<Hindsight> replayWorkload(const Workload& workload, const simulate::LoadedSnapshot& loaded,
                                 const pool::Pool* proposed, const ReplayOptions& options = {});

}  // namespace condor_policy::replay
