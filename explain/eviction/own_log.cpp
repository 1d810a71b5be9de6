#include "explain/eviction/judging.h"

#include <array>
#include <utility>

#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::eviction {
namespace {

// From here the shadow gives its own reasons for an eviction, and from the next the machine passes on its
// own.
constexpr CondorVersion kFirstWithReasons = {23, 8};
constexpr CondorVersion kFirstWithMachineCodes = {24, 3};

bool isBefore(const std::optional<CondorVersion>& release, CondorVersion other) {
  return release && *release < other;
}

void quote(RunVerdict& verdict, const JobEvent& event) {
  if (event.line.text.empty()) return;
  verdict.quote(event.line);
  if (event.reasonLine && event.reasonLine->text != event.line.text) verdict.quote(*event.reasonLine);
}

// Unless the job's ad shows that the policy is missing or plainly false.
bool mayHavePolicy(const JobHistory& history, std::string_view attribute) {
  if (history.ad == nullptr) return true;
  const classad::Expr policy = history.ad->ad.find(attribute);
  return policy && (policy.kind() != classad::Kind::Literal || policy.literal().isTrue());
}

// "PeriodicHold" is "periodic_hold" in a submit file.
std::string submitName(std::string_view attribute) {
  std::string name;
  for (const char c : attribute)
    name += c != toLower(c) && !name.empty() ? cat('_', toLower(c)) : cat(toLower(c));
  return name;
}

// HTCondor's stock wording names the user or the rule, even in releases that have no codes.
bool readReason(RunVerdict& verdict, bool removed) {
  std::string_view reason = verdict.reason;
  if (history::consume(reason, "The job attribute ")) {
    verdict.possible = {StopCause::JobPolicy};
    verdict.knob = submitName(textBefore(reason, " "));
  } else if (history::consume(reason, "The system macro ")) {
    verdict.possible = {StopCause::SystemPolicy};
    verdict.knob = textBefore(reason, " ");
  } else if (removed && reason.starts_with("removed because <OtherJobRemoveRequirements")) {
    verdict.possible = {StopCause::UserRemove};  // its DAG was removed
  } else if (reason == "User requested the job to vacate") {
    verdict.possible = causesOfCode(code::kUserVacate);
  } else {
    const std::size_t at = reason.rfind("(by user ");
    const bool byUser = verdict.code == 0 || verdict.code == code::kUserRequest || removed;
    if (!byUser || (at == std::string_view::npos && !reason.starts_with("via condor_"))) return false;
    verdict.possible = {removed ? StopCause::UserRemove : StopCause::UserHold};
    if (at != std::string_view::npos) verdict.by = textBefore(textAfter(reason.substr(at), "user "), ")");
  }
  return true;
}

std::string knobOfJobHold(const JobHistory& history, const Run& run) {
  if (run.startd.has(SignKind::Deactivated) || !mayHavePolicy(history, "OnExitHold")) return "periodic_hold";
  const bool exited = run.startd.has(SignKind::JobDone);
  return exited || !mayHavePolicy(history, "PeriodicHold") ? "on_exit_hold" : "";
}

void readCode(RunVerdict& verdict, const JobHistory& history, const Run& run) {
  verdict.possible = causesOfCode(verdict.code);
  switch (verdict.code) {
    case code::kJobPolicy: verdict.knob = knobOfJobHold(history, run); break;
    case code::kJobPolicyVacate: verdict.knob = "periodic_vacate"; break;
    case code::kJobDurationExceeded: verdict.knob = "allowed_job_duration"; break;
    case code::kJobExecuteExceeded: verdict.knob = "allowed_execute_duration"; break;
    case code::kSystemPolicy: verdict.knob = "SYSTEM_PERIODIC_HOLD"; break;
    case code::kStartdHeldJob: verdict.knob = "WANT_HOLD"; break;
    case code::kUnspecified: {
      const bool isOfOldAd = verdict.reason.empty() && !run.endIsLogged && run.ad != nullptr;
      // A pilot brings its own release, which is often older than the submit host's.
      const bool mayBeOld = !run.release && run.isOnAPilot();
      if (isOfOldAd || mayBeOld || isBefore(history.release, kFirstWithMachineCodes) ||
          isBefore(run.release, kFirstWithMachineCodes))
        verdict.possible = uncodedCauses(history, run);
      break;
    }
    case code::kPriorityUser: {
      // It is given for RANK only when dynamic slots, whose names are like slot1_2, are merged.
      const std::string_view local = history::localSlotName(run.slot);
      if (!local.empty() && !hasText(local, "_")) verdict.possible = {StopCause::PriorityPreemption};
      break;
    }
    default:
      // A code that is newer than we are: it was the machine's doing, or the job would be held.
      if (verdict.code > code::kJobPolicyVacate && history::nameOfCode(verdict.code).empty() &&
          !run.neverStarted)
        verdict.possible = uncodedCauses(history, run);
  }
}

void readRemoval(RunVerdict& verdict, const JobHistory& history) {
  if (verdict.reason.empty()) {
    verdict.possible = {StopCause::UserRemove, StopCause::JobPolicy, StopCause::SystemPolicy};
    return;
  }
  // condor_rm always names its user, so these are a policy's own words.
  verdict.possible = {StopCause::SystemPolicy};
  verdict.knob = "SYSTEM_PERIODIC_REMOVE";
  if (hasText(verdict.reason, verdict.knob)) return;
  if (history.ad == nullptr || history.ad->has("PeriodicRemoveReason")) {
    verdict.possible.push_back(StopCause::JobPolicy);
    verdict.knob.clear();
  }
}

void readEnding(RunVerdict& verdict, const JobHistory& history, const Run& run, const JobEvent& event) {
  verdict.ending = Ending::Evicted;
  verdict.reason = event.reason;
  verdict.code = event.code;
  verdict.subcode = event.subcode;
  const bool removed = event.type == EventType::Aborted || event.code == code::kJobRemoved;
  if (!readReason(verdict, removed)) {
    if (removed) {
      readRemoval(verdict, history);
    } else if (const int implied = hold::codeOfReason(event.reason);
               implied != 0 && (event.code == 0 || event.code == code::kStarterError)) {
      verdict.possible = causesOfCode(implied);
    } else if (event.code != 0) {
      readCode(verdict, history, run);
    } else if (event.type == EventType::Evicted) {
      if (!event.reason.starts_with("Error from ")) verdict.possible = uncodedCauses(history, run);
    } else if (event.type == EventType::Held && (event.reason.empty() || event.cutShort)) {
      verdict.possible = {StopCause::StartdHold, StopCause::JobPolicy, StopCause::SystemPolicy,
                          StopCause::UserHold};
    }
  }
  if (event.cutShort) verdict.remarks.emplace_back("The log is cut off in the middle of this event.");
  if (verdict.possible.empty()) verdict.ending = Ending::Failed;
  const bool afterExit = containsIgnoreCase(verdict.knob, "on_exit_") || verdict.code == code::kCheckpointed;
  if (afterExit) verdict.ending = Ending::Requeued;
}

// Without a shadow's words there is only its exit status.
void readExitStatus(RunVerdict& verdict, const JobHistory& history, const Run& run) {
  const std::array<std::pair<SignKind, Causes>, 4> meanings = {{
      {SignKind::ShadowKilled,
       {StopCause::UserHold, StopCause::UserRemove, StopCause::JobPolicy, StopCause::SystemPolicy}},
      {SignKind::ShadowHeld, {StopCause::JobPolicy, StopCause::SystemPolicy, StopCause::StartdHold}},
      {SignKind::ShadowRemoved, {StopCause::JobPolicy, StopCause::SystemPolicy}},
      {SignKind::ShadowRequeued, {}},
  }};
  for (const auto& [kind, causes] : meanings) {
    const Sign* sign = run.schedd.has(kind) ? run.schedd.find(kind) : run.shadow.find(kind);
    if (sign == nullptr) continue;
    if (!causes.empty()) {
      verdict.possible = causes;
      verdict.ending = Ending::Evicted;
    } else if (verdict.ending == Ending::None) {
      verdict.possible = uncodedCauses(history, run);
      verdict.ending = Ending::Unclear;  // a job that exits and is retried has this status too
    }
    verdict.quote(sign->line);
    return;
  }
}

}  // namespace

Causes uncodedCauses(const JobHistory& history, const Run& run) {
  Causes causes = {StopCause::RankPreemption, StopCause::PriorityPreemption, StopCause::StartdPreempt,
                   StopCause::Drain,          StopCause::AdminVacate,        StopCause::StartdShutdown,
                   StopCause::UserVacate,     StopCause::CondorNow,          StopCause::ScheddShutdown};
  const JobEvent* evicted = run.find(EventType::Evicted);
  // The job's ad shows that it went straight back to waiting.
  const bool wasNotHeld = evicted != nullptr && evicted->code == code::kUnspecified && run.ad != nullptr &&
                          run.ad->integer("JobStatus") == history::kIdle &&
                          run.ad->integer("LastJobStatus") == history::kRunning;
  const bool isWhole = (run.endIsLogged || wasNotHeld) && (evicted == nullptr || !evicted->cutShort);
  if (isWhole && (wasNotHeld || history.release >= kFirstWithReasons)) {
    // Those would have had a reason, and a schedd that shuts down leaves a job with a lease running.
    std::erase(causes, StopCause::CondorNow);
    if (history.adInteger("JobLeaseDuration") != 0) std::erase(causes, StopCause::ScheddShutdown);
  } else if (mayHavePolicy(history, "PeriodicVacate")) {
    causes.push_back(StopCause::JobPolicy);
  }
  // An event log would have gone on to show these.
  if (!isWhole) {
    addOnce(causes, StopCause::JobPolicy);
    causes.insert(causes.end(), {StopCause::StartdHold, StopCause::SystemPolicy, StopCause::UserHold,
                                 StopCause::UserRemove, StopCause::LostContact});
  }
  return causes;
}

RunVerdict judgeAct(const JobHistory& history, const JobEvent& event) {
  RunVerdict verdict;
  readEnding(verdict, history, Run{.neverStarted = true}, event);
  if (verdict.knob == "on_exit_hold") verdict.knob.clear();  // the job had not exited
  verdict.ending = Ending::None;
  quote(verdict, event);
  return verdict;
}

RunVerdict judgeFromEvents(const JobHistory& history, const Run& run) {
  RunVerdict verdict;
  const JobEvent* evicted = run.find(EventType::Evicted);
  const JobEvent* exited =
      evicted != nullptr && evicted->requeued ? evicted : run.find(EventType::Terminated);
  const JobEvent* lost = run.find(EventType::ReconnectFailed);
  const JobEvent* disconnected = run.find(EventType::Disconnected);
  const bool neverCameBack = !run.events.empty() && &run.events.back() == disconnected && run.superseded;
  const JobEvent* act = run.find(run.has(EventType::Held) ? EventType::Held : EventType::Aborted);

  if (exited != nullptr) {
    verdict.ending = exited->requeued ? Ending::Requeued : Ending::Exited;
    verdict.reason = exited->reason;
    quote(verdict, *exited);
  } else if (lost != nullptr || neverCameBack) {
    verdict.ending = Ending::Evicted;
    verdict.possible = {StopCause::LostContact};
    verdict.reason = lost != nullptr ? lost->reason : "";
    verdict.code = evicted != nullptr ? evicted->code : 0;
    if (disconnected != nullptr) quote(verdict, *disconnected);
    if (lost != nullptr) quote(verdict, *lost);
  } else if (act != nullptr) {
    // If the log is cut off in the second event, the first may say as much.
    const bool firstSaysMore = act->cutShort && evicted != nullptr && evicted->code != 0;
    readEnding(verdict, history, run, firstSaysMore ? *evicted : *act);
    if (evicted != nullptr) verdict.quote(evicted->line);
    quote(verdict, *act);
  } else if (evicted != nullptr) {
    readEnding(verdict, history, run, *evicted);
    quote(verdict, *evicted);
    if (!run.endIsLogged && evicted->code == 0 && verdict.ending == Ending::Evicted && !verdict.cause())
      readExitStatus(verdict, history, run);
  } else if (const JobEvent* failure = run.find(EventType::ShadowException)) {
    readEnding(verdict, history, run, *failure);
    quote(verdict, *failure);
  } else {
    readExitStatus(verdict, history, run);
  }
  return verdict;
}

}  // namespace condor_policy::eviction
