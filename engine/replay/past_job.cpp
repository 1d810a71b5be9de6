#include "engine/replay/past_job.h"

#include <algorithm>

#include "engine/history/records.h"
#include "engine/history/usage.h"
#include "engine/negotiator/ads.h"
#include "engine/replay/history_ads.h"
#include "engine/simulate/inputs/loaded_snapshot.h"

namespace condor_policy::replay {
namespace {

using simulate::RunEnding;

// Nothing for 0, which is how HTCondor says "not yet".
std::optional<std::int64_t> positiveIn(const classad::Ad& ad, classad::Name name) {
  std::optional<double> number = negotiator::numberIn(ad, name);
  if (!number && ad.has(name)) number = history::numberIn(ad, name.text());
  const bool isUsable = number && *number >= 1 && *number <= static_cast<double>(simulate::kLatestTime);
  return isUsable ? std::optional(static_cast<std::int64_t>(*number)) : std::nullopt;
}

bool epochEndsWithExit(const classad::Ad& ad) {
  const bool wasVacated =
      ad.has("VacateReasonCode") ||
      (ad.has("LastVacateTime") && positiveIn(ad, "LastVacateTime") >= positiveIn(ad, "JobCurrentStartDate"));
  return !wasVacated && !ad.has("HoldReasonCode") && (ad.has("ExitCode") || ad.has("ExitSignal"));
}

RunEnding causeOfRemoval(const classad::Ad& ad) {
  const std::string reason = negotiator::stringIn(ad, "RemoveReason").value_or("");
  if (containsIgnoreCase(reason, "SYSTEM_PERIODIC_REMOVE")) return RunEnding::SystemPolicy;
  return containsIgnoreCase(reason, "The job attribute") ? RunEnding::JobPolicy : RunEnding::UserRemove;
}

// The times of a job's last run.
struct LastRun {
  std::optional<std::int64_t> began;
  std::optional<std::int64_t> executed;

  explicit LastRun(const classad::Ad& ad)
      : began(positiveIn(ad, "JobCurrentStartDate")),
        executed(positiveIn(ad, "JobCurrentStartExecutingDate")) {
    // One that is earlier is of an earlier run.
    if (!executed || executed < began) executed = began;
    if (!began) began = executed;
  }
  std::int64_t setup() const { return began ? *executed - *began : 0; }
};

std::optional<std::string_view> planCompletedJob(const classad::Ad& ad, const LastRun& run, PastJob& job) {
  PastOutcome& outcome = job.outcome;
  for (const classad::Name name : {"CompletionDate", "EpochWriteDate", "EnteredCurrentStatus"}) {
    if (!outcome.left) outcome.left = positiveIn(ad, name);
  }
  const std::optional<std::int64_t> allRuns = positiveIn(ad, "RemoteWallClockTime");
  const std::optional<std::int64_t> committed = positiveIn(ad, "CommittedTime");
  const std::optional<std::int64_t> last = run.executed && outcome.left ? *outcome.left - *run.executed
                                           : committed                  ? committed
                                                                        : allRuns;
  if (!last) return "completed, but do not say how long they ran";
  if (*last < 0 || (outcome.left && *outcome.left < job.submitted)) return "end before they start";

  std::int64_t work = *last;
  const std::int64_t checkpoints = ad.has("SuccessCheckpointExitCode") && ad.has("CheckpointNumber")
                                       ? positiveIn(ad, "CheckpointNumber").value_or(0) + 1
                                       : positiveIn(ad, "NumCkpts").value_or(0);
  job.plan.savesWhenEvicted = negotiator::stringIn(ad, "WhenToTransferOutput") == "ON_EXIT_OR_EVICT";
  if (outcome.evictions > 0 && checkpoints > 0) work = std::max(work, committed.value_or(0) - run.setup());
  if (outcome.evictions > 0 && job.plan.savesWhenEvicted)
    work = std::max(work, allRuns.value_or(0) - run.setup());
  outcome.keptSeconds = work;
  if (outcome.evictions > 0)
    outcome.lostSeconds = std::max<std::int64_t>(0, allRuns.value_or(0) - run.setup() - work);
  job.plan.work = std::max<std::int64_t>(0, work - positiveIn(ad, "CommittedSuspensionTime").value_or(0));
  if (checkpoints > 0)
    job.plan.checkpointInterval = std::max<std::int64_t>(1, *job.plan.work / (checkpoints + 1));
  return std::nullopt;
}

// Nobody knows how long it would have run. It runs for as long as it last did, or else waits as long as it
// did.
void planUnfinishedJob(const classad::Ad& ad, const LastRun& run, bool wasRemoved, PastJob& job) {
  PastOutcome& outcome = job.outcome;
  if (wasRemoved) outcome.left = std::max(job.submitted, positiveIn(ad, "EnteredCurrentStatus").value_or(0));
  job.plan.ending = causeOfRemoval(ad);
  outcome.lostSeconds = positiveIn(ad, "RemoteWallClockTime").value_or(0);
  if (!run.began && outcome.lostSeconds == 0) {
    const bool wasHeld = positiveIn(ad, wasRemoved ? "LastJobStatus" : "JobStatus") == history::kHeld;
    job.plan.removedAt = wasHeld ? job.submitted : outcome.left;
    return;
  }
  std::optional<std::int64_t> last = positiveIn(ad, "LastRemoteWallClockTime");
  if (const auto written = positiveIn(ad, isEpochAd(ad) ? "EpochWriteDate" : "ServerTime");
      written && run.began && (isEpochAd(ad) || negotiator::isRunning(ad)))
    last = *written - *run.began;
  const std::int64_t mean = outcome.lostSeconds / std::max<std::int64_t>(1, outcome.evictions);
  const std::int64_t seconds = std::max<std::int64_t>(0, last.value_or(mean) - run.setup());
  if (run.executed) outcome.ranUntil = std::max(job.submitted, *run.executed + seconds);
  // An ad has only the sum over all runs.
  const bool isOfLastRun = ad.has(kMadeFromLog) || outcome.evictions <= 1;
  std::int64_t suspended = isOfLastRun ? positiveIn(ad, "CumulativeSuspensionTime").value_or(0) : 0;
  if (!isEpochAd(ad) && negotiator::isRunning(ad) && run.began) {
    job.plan.ending = RunEnding::CutOff;
    outcome.keptSeconds = seconds;
    outcome.evictions -= std::min<std::uint32_t>(1, outcome.evictions);
    if (const std::optional<std::int64_t> since = positiveIn(ad, "LastSuspensionTime"))
      suspended += std::max<std::int64_t>(0, outcome.ranUntil.value_or(0) - *since);
  }
  job.plan.work = std::max<std::int64_t>(0, seconds - suspended);
}

}  // namespace

bool isEpochAd(const classad::Ad& ad) { return ad.has("EpochWriteDate") || ad.has("EpochAdType"); }

Result<PastJob, std::string_view> readPastJob(const classad::Ad& ad) {
  using Skip = std::string_view;
  const std::optional<std::int64_t> submitted = positiveIn(ad, "QDate");
  if (!submitted) return Skip("do not say when they were submitted (QDate)");
  if (!ad.has("Owner") && !ad.has("User")) return Skip("do not say whose they are (Owner)");
  if (!negotiator::needsSlot(ad))
    return Skip("are of the scheduler, local or grid universe, and take no slot");

  const LastRun run(ad);
  const std::optional<std::int64_t> status = positiveIn(ad, "JobStatus");
  PastJob job{.submitted = *submitted, .plan = {.setup = run.setup(), .usage = ad}};
  // That delay was no transfer, and the simulator plays it.
  if (positiveIn(ad, "DeferralTime") > run.began) job.plan.setup = 0;
  PastOutcome& outcome = job.outcome;
  outcome.completed = isEpochAd(ad) ? epochEndsWithExit(ad)
                      : status      ? status == history::kCompleted
                                    : positiveIn(ad, "CompletionDate").has_value();
  if (!status && !outcome.completed && !isEpochAd(ad)) return Skip("do not say how they ended (JobStatus)");
  const std::int64_t runs =
      std::min<std::int64_t>(positiveIn(ad, "NumJobStarts").value_or(run.began ? 1 : 0), INT32_MAX);
  outcome.evictions =
      static_cast<std::uint32_t>(std::max<std::int64_t>(0, runs - (outcome.completed ? 1 : 0)));
  outcome.firstStart = runs <= 1 && run.executed ? run.executed : positiveIn(ad, "JobStartDate");
  if (outcome.firstStart) outcome.firstStart = std::max(*outcome.firstStart, job.submitted);

  if (!outcome.completed) {
    planUnfinishedJob(ad, run, status == history::kRemoved && !isEpochAd(ad), job);
  } else if (const std::optional<Skip> fault = planCompletedJob(ad, run, job)) {
    return *fault;
  }
  if (job.plan.setup + job.plan.work.value_or(0) > kLongestHistory)
    return Skip("ran for more than five years");
  return job;
}

}  // namespace condor_policy::replay
