#pragma once

#include <functional>

#include "engine/simulate/inputs/loaded_snapshot.h"
#include "explain/eviction/story.h"
#include "explain/match/explanation.h"

// Takes `why` on to the negotiator: why a job waits now, or why that slot was chosen then.
namespace condor_policy::why {

struct CycleAds {
  const simulate::LoadedSnapshot& loaded;
  // They are of this moment, not from before an eviction.
  bool arePresent = false;
  // Hears of faults in them that a cycle works around.
  std::function<void(const Diagnostic&)> onWarning;
};

// The answer of `explain`. It is an error if the job is not idle among the ads.
Result<explanation::Explanation> explainWaiting(const CycleAds& ads, history::JobKey job);

struct ReplayedCycle {
  explanation::Explanation answer;
  bool evictsTheJob = false;
  // It evicts the job if, and only if, the logs allow that another job did.
  bool agreesWithLogs = false;
};

// For the job that took the slot; if the logs name none, the one that the replay finds; for a job that was
// not preempted, itself or the first that was waiting.
Result<ReplayedCycle> replayCycle(const CycleAds& ads, const eviction::JobStory& story);

}  // namespace condor_policy::why
