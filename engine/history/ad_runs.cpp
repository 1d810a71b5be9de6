#include "engine/history/joining.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "engine/history/codes.h"
#include "engine/source/collections.h"

namespace condor_policy::history {
namespace {

constexpr std::int64_t kMostEarlierRuns = 10'000;

bool isOnASlot(std::optional<std::int64_t> status) {
  const std::int64_t number = status.value_or(0);
  return number == kRunning || number == kTransferring || number == kSuspended;
}

// `name` is "HoldReason" or the like, which has a Code and a SubCode beside it.
JobEvent eventIn(const JobHistory& history, const JobAd& ad, EventType type, const std::string& name,
                 std::string_view timeName) {
  const std::string quoted = !ad.string(name).empty() ? name
                             : ad.has(name + "Code")  ? name + "Code"
                                                      : std::string(timeName);
  JobEvent event{.type = type, .line = ad.lineOf(quoted)};
  const std::optional<LogTime> time = history.timeIn(ad, timeName);
  event.line.time = time.value_or(LogTime());
  event.undated = !time;
  event.reason = ad.string(name);
  event.code = static_cast<int>(ad.integer(name + "Code").value_or(0));
  event.subcode = static_cast<int>(ad.integer(name + "SubCode").value_or(0));
  return event;
}

JobEvent exitIn(const JobHistory& history, const JobAd& ad, std::string_view timeName) {
  const bool bySignal = ad.integer("ExitBySignal") == 1;
  const char* const name = bySignal ? "ExitSignal" : "ExitCode";
  JobEvent event = eventIn(history, ad, EventType::Terminated, "JobStatus", timeName);
  if (const auto number = ad.integer(name)) {
    (bySignal ? event.signal : event.exitCode) = static_cast<int>(*number);
    const LogTime time = event.line.time;
    event.line = ad.lineOf(name);
    event.line.time = time;
  }
  return event;
}

std::optional<JobEvent> presentStatus(const JobHistory& history) {
  const JobAd& ad = *history.ad;
  const std::optional<std::int64_t> status = ad.integer("JobStatus");
  if (status == kHeld) return eventIn(history, ad, EventType::Held, "HoldReason", "EnteredCurrentStatus");
  if (status == kRemoved)
    return eventIn(history, ad, EventType::Aborted, "RemoveReason", "EnteredCurrentStatus");
  return status == kCompleted ? std::optional(exitIn(history, ad, "EnteredCurrentStatus")) : std::nullopt;
}

// Nothing while the job runs.
std::optional<JobEvent> endOfLastRun(const JobHistory& history) {
  const JobAd& ad = *history.ad;
  if (isOnASlot(ad.integer("JobStatus"))) return std::nullopt;
  std::optional<JobEvent> status = presentStatus(history);
  if (status && (status->type == EventType::Terminated || isOnASlot(ad.integer("LastJobStatus"))))
    return status;
  const bool wasVacated = ad.integer("LastVacateTime") >= ad.integer("JobCurrentStartDate");
  if (status && status->type == EventType::Held && status->code > code::kUserRequest &&
      status->code == ad.integer("VacateReasonCode"))
    return status;
  // A hold that has been released leaves its reason, but only the vacate code says that it ended a run.
  if (!ad.has("VacateReasonCode") && !(wasVacated && ad.has("LastVacateTime"))) return std::nullopt;
  return eventIn(history, ad, EventType::Evicted, "VacateReason",
                 wasVacated ? "LastVacateTime" : "EnteredCurrentStatus");
}

// The codes that NumVacatesByReason counts, without that of the last run.
std::vector<int> earlierCodes(const JobAd& ad, const std::optional<JobEvent>& lastEnding) {
  std::vector<int> codes;
  const classad::Ad byReason = ad.record("NumVacatesByReason");
  const classad::Ad beforeStart = ad.record("NumVacatesByReasonPreExecution");
  for (const std::string_view name : byReason.names()) {
    const int number = codeNamed(name);
    auto count = static_cast<std::int64_t>(numberIn(byReason, name).value_or(0) -
                                           numberIn(beforeStart, name).value_or(0));
    if (lastEnding && number == ad.integer("VacateReasonCode").value_or(lastEnding->code)) --count;
    // A policy's hold is counted again as a deactivated claim.
    if (number == 0 || number == code::kClaimDeactivated || comesBeforeTheStart(number)) continue;
    codes.insert(codes.end(), static_cast<std::size_t>(std::clamp<std::int64_t>(count, 0, kMostEarlierRuns)),
                 number);
  }
  return codes;
}

void addEarlierRuns(JobHistory& history, std::int64_t starts, const std::optional<JobEvent>& lastEnding) {
  const JobAd& ad = *history.ad;
  const auto count = static_cast<std::size_t>(std::min(starts - 1, kMostEarlierRuns));
  const bool vacatedEarlier =
      ad.integer("LastVacateTime") > 0 && ad.integer("LastVacateTime") <= ad.integer("JobCurrentStartDate");
  const bool hasCounts = ad.has("NumVacatesByReason");
  std::vector<int> codes = earlierCodes(ad, lastEnding);
  if (!hasCounts && vacatedEarlier) codes = {0};
  codes.resize(std::min(codes.size(), count));
  const bool exitedLast = lastEnding && lastEnding->type == EventType::Terminated;
  std::int64_t exits = ad.integer("NumJobCompletions").value_or(0) - (exitedLast ? 1 : 0);
  for (std::size_t i = codes.size(); i < count; ++i) {
    Run& run = history.runs.emplace_back(Run{.superseded = true, .onlyCounted = count > 1});
    if (exits-- > 0)
      run.events.push_back(
          {.type = EventType::Evicted, .line = ad.lineOf("NumJobCompletions"), .requeued = true});
  }
  for (const int number : codes) {
    history.runs.emplace_back(Run{.superseded = true, .onlyCounted = count > 1})
        .events.push_back({.type = EventType::Evicted,
                           .line = ad.lineOf(hasCounts ? "NumVacatesByReason" : "LastVacateTime"),
                           .code = number});
  }
  if (count == 0) return;
  // The ad has times for the run before the last, which is of use if we can tell how that one ended.
  Run& previous = history.runs.back();
  const bool isLatestVacate =
      vacatedEarlier && !codes.empty() && codes.front() == codes.back() &&
      (count == codes.size() ||
       (ad.has("JobLastStartDate") && ad.integer("JobLastStartDate") <= ad.integer("LastVacateTime")));
  if (count == 1) previous.start = history.timeIn(ad, "JobStartDate");
  if (!isLatestVacate) return;
  previous.onlyCounted = false;
  previous.end = history.timeIn(ad, "LastVacateTime");
  if (count > 1 && ad.integer("JobLastStartDate") <= ad.integer("LastVacateTime"))
    previous.start = history.timeIn(ad, "JobLastStartDate");
}

bool isLastRunOf(const JobAd& ad, const Run& run) {
  const std::int64_t started = ad.integer("JobCurrentStartDate").value_or(0);
  const std::optional<LogTime> began = run.began();
  if (started <= 0 || !began) return false;
  const std::int64_t gap = secondsBetween(LogTime::fromEpoch(started), *began);
  // An earlier run of the job may have begun within a clock's skew of this one.
  const std::int64_t earlier = ad.integer("JobLastStartDate").value_or(0);
  const std::int64_t miss = std::abs(gap - zonePart(gap));
  return isZoneAndSkew(gap) &&
         (earlier <= 0 || earlier == started ||
          miss < std::abs(secondsBetween(LogTime::fromEpoch(earlier), *began) - zonePart(gap)));
}

void completeRun(const JobHistory& history, Run& run, const JobAd& ad, std::optional<JobEvent> ending) {
  run.ad = &ad;
  run.learnPlace(ad.string(isOnASlot(ad.integer("JobStatus")) ? "RemoteHost" : "LastRemoteHost"), {});
  if (!run.pilot.toDie) {
    if (const Pilot pilot = Pilot::fromAd(ad.ad); pilot.isKnown()) run.pilot = pilot;
  }
  if (!ending) return;
  JobEvent* same = firstWith(run.events, &JobEvent::type, ending->type);
  if (same == nullptr && !run.endIsLogged) {
    const std::optional<LogTime> started = history.timeIn(ad, "JobCurrentStartDate");
    const std::int64_t zone = started && run.start ? zonePart(secondsBetween(*started, *run.start)) : 0;
    if (!run.end && !ending->undated) run.end = ending->line.time.plus(zone);
    run.events.push_back(*std::move(ending));
  } else if (same != nullptr && same->code == 0 && !same->requeued && !ending->reason.empty() &&
             (same->reason.empty() || same->reason == ending->reason)) {
    same->code = ending->code;
    same->subcode = ending->subcode;
    same->reason = ending->reason;
    if (!same->reasonLine) same->reasonLine = ending->line;
  }
}

// The hold that a release or a removal has ended. The ad does not say when it began.
void addEarlierHold(JobHistory& history) {
  const JobAd& ad = *history.ad;
  const std::optional<std::int64_t> status = ad.integer("JobStatus");
  const std::string name = status == kRemoved && ad.has("HoldReason") ? "HoldReason" : "LastHoldReason";
  const bool wasJustHeld = ad.integer("LastJobStatus") == kHeld;
  JobEvent hold =
      eventIn(history, ad, EventType::Held, name,
              wasJustHeld || history.runs.empty() ? "EnteredCurrentStatus" : "JobCurrentStartDate");
  if (hold.reason.empty() || hold.code == code::kSpoolingInput || status == kHeld) return;
  hold.undated = true;
  Run* endedBy = lastThat(history.runs, [&](const Run& run) {
    const JobEvent* evicted = run.find(EventType::Evicted);
    return evicted != nullptr && hold.code != 0 && evicted->code == hold.code;
  });
  JobEvent release{
      .type = EventType::Released, .line = hold.line, .reason = ad.string("ReleaseReason"), .undated = true};
  (endedBy != nullptr ? endedBy->events : history.between).push_back(std::move(hold));
  if (status != kRemoved || !wasJustHeld) history.between.push_back(std::move(release));
}

// The ad was taken after the job's log was copied.
bool isNewerThanTheLog(const JobHistory& history) {
  const std::optional<LogTime> entered = history.timeIn(*history.ad, "EnteredCurrentStatus");
  const std::optional<LogTime> last = history.lastTime();
  return entered && (!last || secondsBetween(*last, *entered) > kClockSkew) &&
         history.submission() != nullptr;
}

std::optional<JobEvent> endOfEpoch(const JobHistory& history, const JobAd& ad) {
  if (ad.has("VacateReasonCode") ||
      (ad.has("LastVacateTime") && ad.integer("LastVacateTime") >= ad.integer("JobCurrentStartDate"))) {
    return eventIn(history, ad, EventType::Evicted, "VacateReason", "EpochWriteDate");
  }
  if (ad.has("HoldReasonCode")) return eventIn(history, ad, EventType::Held, "HoldReason", "EpochWriteDate");
  if (ad.has("ExitCode") || ad.has("ExitSignal")) return exitIn(history, ad, "EpochWriteDate");
  return std::nullopt;
}

}  // namespace

void completeFromAd(JobHistory& history) {
  const JobAd& ad = *history.ad;
  const bool isRunning = isOnASlot(ad.integer("JobStatus"));
  std::int64_t starts = ad.integer("NumJobStarts").value_or(ad.integer("JobRunCount").value_or(0));
  if (!isRunning && history.staging && ad.integer("NumShadowStarts") > 0) history.staging.reset();
  // The queue learns of a start only at the shadow's next update.
  if (isRunning && (starts == 0 || ad.integer("JobRunCount") > starts)) ++starts;
  if (ad.integer("JobStatus") == kCompleted) starts = std::max<std::int64_t>(starts, 1);
  std::optional<JobEvent> ending = starts > 0 ? endOfLastRun(history) : std::nullopt;
  const bool isNews = !history.hasEventLog || isNewerThanTheLog(history);
  const std::optional<LogTime> started = history.timeIn(ad, "JobCurrentStartDate");
  bool isAdsRun = !history.runs.empty() && isLastRunOf(ad, history.runs.back());
  const bool isLaterRun = !isAdsRun && isNews && started && history.lastTime() &&
                          secondsBetween(*history.lastTime(), *started) > 0;
  if (starts > 0 && ((history.runs.empty() && isNews) || isLaterRun)) {
    if (history.runs.empty()) addEarlierRuns(history, starts, ending);
    if (!history.runs.empty()) history.runs.back().superseded = true;
    history.runs.push_back({.start = started});
    isAdsRun = true;
  }
  const bool endWasLogged = isAdsRun && history.runs.back().endIsLogged;
  if (isAdsRun) completeRun(history, history.runs.back(), ad, ending);
  if (!history.hasEventLog) addEarlierHold(history);
  if (std::optional<JobEvent> status = presentStatus(history);
      isNews && status && status->type != EventType::Terminated) {
    if (!isAdsRun || endWasLogged || !ending || ending->type != status->type)
      history.between.push_back(*std::move(status));
  } else if (isNews && history.hasEventLog && ad.integer("JobStatus") == kIdle &&
             ad.integer("LastJobStatus") == kHeld) {
    history.between.push_back(
        eventIn(history, ad, EventType::Released, "ReleaseReason", "EnteredCurrentStatus"));
  }
  // The slots' attributes are kept by match, so they fit the runs only if every match led to one.
  if (ad.integer("NumJobMatches") != static_cast<std::int64_t>(history.runs.size())) return;
  for (std::size_t ago = 0; ago < history.runs.size(); ++ago) {
    Run& run = history.runs[history.runs.size() - 1 - ago];
    if (!run.pilot.isKnown() && !run.onlyCounted) run.pilot = Pilot::fromAd(ad.ad, ago);
  }
}

void completeFromEpochs(JobHistory& history, std::vector<const JobAd*> epochs) {
  std::ranges::stable_sort(epochs, {}, [](const JobAd* ad) { return ad->integer("EpochWriteDate"); });
  std::size_t next = 0;
  std::optional<std::int64_t> startsSoFar;
  for (const JobAd* ad : epochs) {
    const std::optional<LogTime> started = history.timeIn(*ad, "JobCurrentStartDate");
    if (!started) continue;
    const auto startGap = [&](const Run& run) {
      const std::optional<LogTime> began = run.began() ? run.began() : run.end;
      return began ? secondsBetween(*started, *began) : 0;
    };
    const std::optional<LogTime> written = history.timeIn(*ad, "EpochWriteDate");
    const std::int64_t length = written ? secondsBetween(*started, *written) : 0;
    while (next < history.runs.size() && startGap(history.runs[next]) < -1) ++next;
    if (next == history.runs.size() || startGap(history.runs[next]) > length) {
      if (history.submission() != nullptr && next < history.runs.size())
        continue;  // it never got as far as a run
      history.runs.insert(history.runs.begin() + static_cast<std::ptrdiff_t>(next), Run{.start = started});
    }
    Run& run = history.runs[next++];
    const std::optional<JobEvent> ending = endOfEpoch(history, *ad);
    completeRun(history, run, *ad, ending);
    if (!run.end) run.end = written;
    const std::optional<std::int64_t> starts = ad->integer("NumJobStarts");
    if (ending && comesBeforeTheStart(ending->code) && (starts == 0 || starts == startsSoFar))
      run.neverStarted = true;
    startsSoFar = starts;
  }
  for (std::size_t i = 0; i + 1 < history.runs.size(); ++i) history.runs[i].superseded = true;
}

}  // namespace condor_policy::history
