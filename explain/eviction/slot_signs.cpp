#include "explain/eviction/judging.h"

#include <cstdlib>

#include "engine/classad/evaluate.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::eviction {
namespace {

// A preempting claim takes over at once. Any other must wait for a match.
constexpr std::int64_t kHandOverSeconds = 3;
// A pilot begins to stop its jobs this long before it must be gone.
constexpr std::int64_t kPilotGraceSeconds = 20 * 60;

std::optional<std::int64_t> epochOf(const JobHistory& history, const std::optional<history::LogTime>& time) {
  return time ? time->plus(-history.zone()).toEpoch() : std::nullopt;
}

}  // namespace

void readPresentSlot(const LogInquiry& inquiry, const JobHistory& history, const Run& run,
                     RunVerdict& verdict) {
  const std::optional<std::int64_t> ended = epochOf(history, run.end);
  if (!verdict.mayBePreemption() || !verdict.by.empty() || !ended || history.ad == nullptr) return;
  const classad::Ad* slot = firstThat(inquiry.slots, [&](const classad::Ad& ad) {
    return classad::evaluateAttribute("Name", ad).toString() == run.slot;
  });
  if (slot == nullptr) return;
  const auto text = [&](const char* name) { return history::stringIn(*slot, name); };
  const auto number = [&](const char* name) { return history::numberIn(*slot, name).value_or(0); };
  const bool isAnother = !text("JobId").empty() && text("GlobalJobId") != history.ad->string("GlobalJobId");
  if (!isAnother ||
      std::abs(static_cast<std::int64_t>(number("EnteredCurrentState")) - *ended) > kHandOverSeconds)
    return;
  const classad::Value rank = classad::evaluateAttribute("Rank", *slot, &history.ad->ad);
  if (rank.isUnknown()) return;
  const double own = rank.toNumber().value_or(0);
  const bool byRank = number("CurrentRank") > own;
  const StopCause cause = byRank ? StopCause::RankPreemption : StopCause::PriorityPreemption;
  const char* const counter = byRank ? "JobRankPreemptions" : "JobUserPrioPreemptions";
  if (number("CurrentRank") < own || number(counter) == 0 || !verdict.may(cause)) return;
  verdict.possible = {cause};
  verdict.by = text("AccountingGroup").empty() ? text("RemoteUser") : text("AccountingGroup");
  verdict.byJob = history::JobKey::parse(text("JobId"));
  verdict.remarks.push_back(cat("The slot's ad shows it: the claim of ", verdict.by,
                                " began as this run ended, the slot ranks that claim at ",
                                number("CurrentRank"), " and this job at ", own, ", and the machine has ",
                                counter, " = ", number(counter), "."));
}

void readPilot(const JobHistory& history, const Run& run, RunVerdict& verdict) {
  if (!run.isOnAPilot()) return;
  const bool vanished =
      verdict.cause() == StopCause::LostContact || verdict.cause() == StopCause::StartdShutdown;
  const bool mayBeItsEnd = verdict.may(StopCause::StartdShutdown) || verdict.may(StopCause::StartdPreempt) ||
                           verdict.may(StopCause::Drain);
  if (!vanished && !mayBeItsEnd) return;
  const JobEvent* disconnected =
      verdict.cause() == StopCause::LostContact ? run.find(EventType::Disconnected) : nullptr;
  std::optional<std::int64_t> stopped =
      epochOf(history, disconnected != nullptr ? disconnected->line.time : run.end);
  // Without the log, the end is when the submit host gave up waiting.
  if (stopped && verdict.cause() == StopCause::LostContact && disconnected == nullptr &&
      hasText(verdict.reason, "JobLeaseDuration")) {
    *stopped -= history.adInteger("JobLeaseDuration").value_or(0);
  }
  verdict.pilotEnd = PilotEnd::Unknown;
  if (!stopped || !run.pilot.toDie) return;
  verdict.pilotSecondsLeft = *run.pilot.toDie - *stopped;
  if (verdict.pilotSecondsLeft <= kPilotGraceSeconds + history::kClockSkew) {
    verdict.pilotEnd = PilotEnd::OnTime;
  } else if (vanished) {
    verdict.pilotEnd = PilotEnd::Early;
  }
}

}  // namespace condor_policy::eviction
