// Takes `why` on to the choice of slot, by replaying the negotiation cycle from ads saved before it.
#pragma once

#include <optional>
#include <vector>

#include "cli/snapshot_options.h"
#include "explain/eviction/text_report.h"
#include "explain/match/explanation.h"

namespace condor_policy::cli {

// --slots, --jobs and --userprio.
std::vector<Option> earlierCycleOptions();
// Nothing if none of them was given.
Result<std::optional<Scenario>> loadEarlierCycle(const Invocation& invocation, const pool::Pool& pool);

struct ReplayedCycle {
  explanation::Explanation answer;
  bool evictsTheJob = false;
  // It evicts the job if, and only if, the logs allow that another job did.
  bool agreesWithLogs = false;
};

// For the job that took the slot; if the logs name none, the one that the replay finds; for a job that was
// not preempted, the first that was waiting. If there is nothing to replay, it warns why.
std::optional<ReplayedCycle> replayCycle(const Scenario& scenario, const eviction::JobStory& story);

eviction::Supplement cycleSupplement(const ReplayedCycle& cycle, Palette palette);

}  // namespace condor_policy::cli
