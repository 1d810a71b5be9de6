#include "engine/history/joining.h"

#include <algorithm>
#include <cmath>

#include "engine/history/codes.h"
#include "engine/source/collections.h"

namespace condor_policy::history {
namespace {

// A run ends this soon after its final transfer of output.
constexpr std::int64_t kFinalTransferSeconds = 5;
// One that goes on for this long had not ended, whatever its ad lacks.
constexpr std::int64_t kSurelyRunningSeconds = 120;

bool savesItsProgress(const JobAd& ad) {
  return ad.has("SuccessCheckpointExitCode") || ad.has("SuccessCheckpointExitSignal") ||
         ad.integer("WantFTOnCheckpoint") == 1 || ad.has("JobLastCheckpointTime") ||
         ad.integer("NumCkpts") > 0;
}

// The log words a checkpoint as it does the final transfer, so it is told by what follows.
bool isCheckpoint(const JobHistory& history, const Run& run, const LogTime& sent) {
  const JobEvent* next = firstThat(run.events, [&](const JobEvent& event) {
    return event.type != EventType::Executing && secondsBetween(sent, event.line.time) >= 0;
  });
  if (next != nullptr) {
    if (next->code == code::kCheckpointed) return true;
    const bool transferFailed = next->code == code::kTransferOutput || next->code == code::kTransferInput;
    const bool isLast = sent == run.outputs.back();
    if (!isLast || secondsBetween(sent, next->line.time) > kSurelyRunningSeconds) return true;
    if (transferFailed || next->exitCode || next->signal) return false;
    if (secondsBetween(sent, next->line.time) <= kFinalTransferSeconds) {
      return history.ad != nullptr ? savesItsProgress(*history.ad) : run.outputs.size() > 1;
    }
  }
  return history.ad == nullptr || savesItsProgress(*history.ad);
}

void findLastCheckpoint(const JobHistory& history, Run& run) {
  const auto wasCheckpoint = [&](const LogTime& time) { return isCheckpoint(history, run, time); };
  if (const LogTime* sent = lastThat(run.outputs, wasCheckpoint)) run.lastCheckpoint = *sent;
  const JobEvent* evicted = run.find(EventType::Evicted);
  if (evicted != nullptr && (evicted->checkpointed || evicted->code == code::kCheckpointed))
    run.lastCheckpoint = run.end;
  const JobAd* ad = run.ad != nullptr ? run.ad : history.ad;
  if (run.lastCheckpoint || ad == nullptr || !run.start || !run.end) return;
  for (const char* name : {"JobLastCheckpointTime", "LastCkptTime"}) {
    const std::optional<LogTime> saved = history.timeIn(*ad, name);
    if (saved && secondsBetween(*run.start, *saved) >= 0 && secondsBetween(*saved, *run.end) >= 0)
      run.lastCheckpoint = saved;
  }
}

// The wall-clock time of the runs that have ended, less what was committed. A run that ends the job is
// committed.
std::optional<double> uncommittedSeconds(const JobHistory& history) {
  const JobAd& ad = *history.ad;
  const std::optional<double> wall = numberIn(ad.ad, "RemoteWallClockTime");
  if (!wall || history.runs.empty() || ad.isEpoch()) return std::nullopt;
  double committed = numberIn(ad.ad, "CommittedTime").value_or(0);
  const Run& last = history.runs.back();
  if (committed == 0 && last.has(EventType::Terminated)) {
    if (!last.seconds()) return std::nullopt;
    committed = static_cast<double>(*last.seconds());
  }
  return std::max(*wall - committed, 0.0);
}

}  // namespace

void workOutUnsavedTime(JobHistory& history) {
  for (Run& run : history.runs) findLastCheckpoint(history, run);
  const std::optional<double> total = history.ad != nullptr ? uncommittedSeconds(history) : std::nullopt;
  if (!total) return;
  std::vector<Run*> timed;
  std::vector<Run*> untimed;
  double known = 0;
  for (Run& run : history.runs) {
    if (run.has(EventType::Terminated) || (!run.superseded && !run.end) || run.neverStarted) continue;
    (run.unsavedSeconds() ? timed : untimed).push_back(&run);
    known += static_cast<double>(run.unsavedSeconds().value_or(0));
  }
  // Logs that begin after the job did lack runs to which the rest may belong.
  const bool hasAllRuns = history.submission() != nullptr || static_cast<std::int64_t>(history.runs.size()) >=
                                                                 history.ad->integer("NumJobStarts");
  auto rest = static_cast<std::int64_t>(std::max(*total - known, 0.0));
  for (std::size_t i = 0; i < untimed.size() && hasAllRuns; ++i) {
    untimed[i]->unsavedShare = rest / static_cast<std::int64_t>(untimed.size() - i);
    rest -= *untimed[i]->unsavedShare;
  }
  // Only the ad knows of the checkpoints, as when the log is DAGMan's, which leaves out transfers.
  const bool isOver = history.runs.back().end.has_value();
  const auto logsTransfers = [](const Run* run) { return !run->outputs.empty(); };
  if (known > *total && isOver && savesItsProgress(*history.ad) &&
      std::ranges::none_of(timed, logsTransfers)) {
    for (Run* run : timed)
      run->unsavedShare = std::llround(static_cast<double>(*run->unsavedSeconds()) * *total / known);
  }
}

}  // namespace condor_policy::history
