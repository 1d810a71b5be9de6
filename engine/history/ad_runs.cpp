#include "engine/history/ad_runs.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "engine/classad/evaluate.h"
#include "engine/history/codes.h"

namespace condor_policy::history {
namespace {

enum JobStatus { kRunning = 2, kRemoved = 3, kCompleted = 4, kHeld = 5, kTransferring = 6, kSuspended = 7 };
constexpr std::int64_t kMostEarlierRuns = 10'000;

bool isOnASlot(std::optional<std::int64_t> status) {
  const std::int64_t number = status.value_or(0);
  return number == kRunning || number == kTransferring || number == kSuspended;
}

std::optional<LogTime> timeIn(const JobAd& ad, std::string_view name) {
  const std::int64_t seconds = ad.integer(name).value_or(0);
  return seconds > 0 ? std::optional(LogTime::fromEpoch(seconds)) : std::nullopt;
}

// `name` is "HoldReason" or the like, which has a Code and a SubCode beside it.
JobEvent eventIn(const JobAd& ad, EventType type, const std::string& name, std::string_view timeName) {
  JobEvent event{.type = type, .line = ad.lineOf(ad.ad.has(name) ? std::string_view(name) : timeName)};
  event.line.time = timeIn(ad, timeName).value_or(LogTime());
  event.reason = ad.string(name);
  event.code = static_cast<int>(ad.integer(name + "Code").value_or(0));
  event.subcode = static_cast<int>(ad.integer(name + "SubCode").value_or(0));
  return event;
}

std::optional<JobEvent> presentStatus(const JobAd& ad) {
  const std::optional<std::int64_t> status = ad.integer("JobStatus");
  if (status == kHeld) return eventIn(ad, EventType::Held, "HoldReason", "EnteredCurrentStatus");
  if (status == kRemoved) return eventIn(ad, EventType::Aborted, "RemoveReason", "EnteredCurrentStatus");
  if (status != kCompleted) return std::nullopt;
  JobEvent event = eventIn(ad, EventType::Terminated, "JobStatus", "EnteredCurrentStatus");
  const bool bySignal = ad.integer("ExitBySignal") == 1;
  if (const auto number = ad.integer(bySignal ? "ExitSignal" : "ExitCode")) {
    (bySignal ? event.signal : event.exitCode) = static_cast<int>(*number);
  }
  return event;
}

// Nothing while the job runs.
std::optional<JobEvent> endOfLastRun(const JobAd& ad) {
  if (isOnASlot(ad.integer("JobStatus"))) return std::nullopt;
  std::optional<JobEvent> status = presentStatus(ad);
  if (status && (status->type == EventType::Terminated || isOnASlot(ad.integer("LastJobStatus"))))
    return status;
  // A hold that has been released leaves its reason, but only the vacate code says that it ended a run.
  if (!ad.ad.has("VacateReasonCode") && ad.integer("LastVacateTime") < ad.integer("JobCurrentStartDate")) {
    return std::nullopt;
  }
  JobEvent event = eventIn(ad, EventType::Evicted, "VacateReason", "LastVacateTime");
  if (ad.integer("LastVacateTime") < ad.integer("JobCurrentStartDate")) {
    event.line.time = timeIn(ad, "EnteredCurrentStatus").value_or(event.line.time);
  }
  return event;
}

// The codes that NumVacatesByReason counts, without that of the last run.
std::vector<int> earlierCodes(const JobAd& ad) {
  std::vector<int> codes;
  const classad::Value counts = classad::evaluateAttribute("NumVacatesByReason", ad.ad);
  if (counts.type() != classad::Type::Record) return codes;
  const classad::Ad byReason = classad::Ad::fromRecord(counts.asCompound());
  for (const std::string_view name : byReason.names()) {
    const int number = codeNamed(name);
    std::int64_t count = classad::evaluateAttribute(name, byReason).toInteger().value_or(0);
    if (number == ad.integer("VacateReasonCode")) --count;
    // A policy's hold is counted again as a deactivated claim.
    if (number == 0 || number == code::kClaimDeactivated) continue;
    codes.insert(codes.end(), static_cast<std::size_t>(std::clamp<std::int64_t>(count, 0, kMostEarlierRuns)),
                 number);
  }
  return codes;
}

void addEarlierRuns(JobHistory& history, std::int64_t starts) {
  const JobAd& ad = *history.ad;
  const bool vacatedEarlier =
      timeIn(ad, "LastVacateTime") && ad.integer("LastVacateTime") <= ad.integer("JobCurrentStartDate");
  const bool hasCounts = ad.ad.has("NumVacatesByReason");
  std::vector<int> codes = earlierCodes(ad);
  if (!hasCounts && vacatedEarlier) codes = {0};
  codes.resize(std::min(codes.size(), static_cast<std::size_t>(starts - 1)));
  for (const int number : codes) {
    Run run{.superseded = true};
    JobEvent event{.type = EventType::Evicted,
                   .line = ad.lineOf(hasCounts ? "NumVacatesByReason" : "LastVacateTime")};
    event.code = number;
    if (codes.size() == 1 && vacatedEarlier) {
      run.end = timeIn(ad, "LastVacateTime");
      if (starts == 2) run.start = timeIn(ad, "JobStartDate");
    }
    run.events.push_back(std::move(event));
    history.runs.push_back(std::move(run));
  }
}

bool isLastRunOf(const JobAd& ad, const Run& run) {
  const std::optional<LogTime> started = timeIn(ad, "JobCurrentStartDate");
  const std::optional<LogTime>& began = run.staged ? run.staged : run.start;
  if (!started || !began) return false;
  const std::int64_t gap = secondsBetween(*started, *began);
  // An earlier run of the job may have begun within a clock's skew of this one.
  const std::optional<LogTime> earlier = timeIn(ad, "JobLastStartDate");
  const std::int64_t miss = std::abs(gap - zonePart(gap));
  return isZoneAndSkew(gap) &&
         (!earlier || miss < std::abs(secondsBetween(*earlier, *began) - zonePart(gap)));
}

}  // namespace

void completeFromAd(JobHistory& history) {
  const JobAd& ad = *history.ad;
  std::int64_t starts = ad.integer("NumJobStarts").value_or(0);
  // The queue learns of a start only at the shadow's next update.
  if (isOnASlot(ad.integer("JobStatus")) && ad.integer("JobRunCount") > starts) ++starts;
  std::optional<JobEvent> ending = starts > 0 ? endOfLastRun(ad) : std::nullopt;
  if (std::optional<JobEvent> status = presentStatus(ad); status && !history.hasEventLog) {
    if (!ending || ending->type != status->type) history.between.push_back(*std::move(status));
  }
  if (history.runs.empty() && starts > 0) {
    addEarlierRuns(history, starts);
    history.runs.push_back({.start = timeIn(ad, "JobCurrentStartDate")});
  }
  if (history.runs.empty() || !isLastRunOf(ad, history.runs.back())) return;
  Run& run = history.runs.back();
  run.learnPlace(ad.string(isOnASlot(ad.integer("JobStatus")) ? "RemoteHost" : "LastRemoteHost"), {});
  if (!ending) return;
  const auto same = std::find_if(run.events.begin(), run.events.end(),
                                 [&](const JobEvent& event) { return event.type == ending->type; });
  if (same == run.events.end() && !run.endIsLogged) {
    const std::int64_t zone = zonePart(secondsBetween(*timeIn(ad, "JobCurrentStartDate"), *run.start));
    if (!run.end) run.end = ending->line.time.plus(zone);
    run.events.push_back(*std::move(ending));
  } else if (same != run.events.end() && same->code == 0 && same->reason.empty() && !same->requeued &&
             !ending->reason.empty()) {
    same->code = ending->code;
    same->subcode = ending->subcode;
    same->reason = ending->reason;
    same->reasonLine = ending->line;
  }
}

}  // namespace condor_policy::history
