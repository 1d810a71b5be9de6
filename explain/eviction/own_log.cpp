#include "explain/eviction/own_log.h"

#include <array>
#include <utility>

#include "engine/classad/evaluate.h"
#include "engine/history/log_text.h"
#include "engine/source/text.h"

namespace condor_policy::eviction {
namespace {

using history::Event;
using history::EventType;
using history::mentions;

void quote(Verdict& verdict, const Event& event) {
  if (event.line.text.empty()) return;
  verdict.evidence.push_back({event.line});
  if (event.reasonLine && event.reasonLine->text != event.line.text)
    verdict.evidence.push_back({*event.reasonLine});
}

// The job has the policy, and it is not plainly false.
bool hasPolicy(const History& history, std::string_view attribute) {
  return history.ad->ad.has(attribute) && !(history.ad->ad.find(attribute).kind() == classad::Kind::Literal &&
                                            !classad::evaluateAttribute(attribute, history.ad->ad).isTrue());
}

// "PeriodicHold" is "periodic_hold" in a submit file.
std::string submitName(std::string_view attribute) {
  std::string name;
  for (const char c : attribute)
    name += c != toLower(c) && !name.empty() ? cat('_', toLower(c)) : cat(toLower(c));
  return name;
}

// HTCondor's stock wording names the user or the rule, even in releases that have no codes.
bool readReason(Verdict& verdict, bool removed) {
  std::string_view reason = verdict.reason;
  if (history::consume(reason, "The job attribute ")) {
    verdict.possible = {Cause::JobPolicy};
    verdict.knob = submitName(history::before(reason, " "));
  } else if (history::consume(reason, "The system macro ")) {
    verdict.possible = {Cause::SystemPolicy};
    verdict.knob = history::before(reason, " ");
  } else if (removed && reason.starts_with("removed because <OtherJobRemoveRequirements")) {
    verdict.possible = {Cause::UserRemove};  // its DAG was removed
  } else {
    const std::size_t at = reason.rfind("(by user ");
    const bool byUser = verdict.code == 0 || verdict.code == code::kUserRequest || removed;
    if (!byUser || (at == std::string_view::npos && !reason.starts_with("via condor_"))) return false;
    verdict.possible = {removed ? Cause::UserRemove : Cause::UserHold};
    if (at != std::string_view::npos)
      verdict.by = history::before(history::after(reason.substr(at), "user "), ")");
  }
  return true;
}

std::string knobOfJobHold(const History& history, const Run& run) {
  const bool stopped = run.startd.find(history::SignKind::Deactivated) != nullptr;
  if (stopped || (history.ad != nullptr && !hasPolicy(history, "OnExitHold"))) return "periodic_hold";
  const bool exited = run.startd.find(history::SignKind::JobDone) != nullptr;
  return exited || (history.ad != nullptr && !hasPolicy(history, "PeriodicHold")) ? "on_exit_hold" : "";
}

void readCode(Verdict& verdict, const History& history, const Run& run) {
  verdict.possible = causesOfCode(verdict.code);
  switch (verdict.code) {
    case code::kJobPolicy: verdict.knob = knobOfJobHold(history, run); break;
    case code::kJobPolicyVacate: verdict.knob = "periodic_vacate"; break;
    case code::kJobDurationExceeded: verdict.knob = "allowed_job_duration"; break;
    case code::kJobExecuteExceeded: verdict.knob = "allowed_execute_duration"; break;
    case code::kSystemPolicy: verdict.knob = "SYSTEM_PERIODIC_HOLD"; break;
    case code::kStartdHeldJob: verdict.knob = "WANT_HOLD"; break;
    case code::kPriorityUser: {
      // It is given for RANK only when dynamic slots, whose names are like slot1_2, are merged.
      const std::string_view local = history::localSlotName(run.slot);
      if (!local.empty() && !mentions(local, "_")) verdict.possible = {Cause::PriorityPreemption};
      break;
    }
    default: break;
  }
}

void readRemoval(Verdict& verdict, const History& history) {
  if (verdict.reason.empty()) {
    verdict.possible = {Cause::UserRemove, Cause::JobPolicy, Cause::SystemPolicy};
    return;
  }
  // condor_rm always names its user, so these are a policy's own words.
  verdict.possible = {Cause::SystemPolicy};
  verdict.knob = "SYSTEM_PERIODIC_REMOVE";
  if (mentions(verdict.reason, verdict.knob)) return;
  if (history.ad == nullptr || history.ad->ad.has("PeriodicRemoveReason")) {
    verdict.possible.push_back(Cause::JobPolicy);
    verdict.knob.clear();
  }
}

void readEnding(Verdict& verdict, const History& history, const Run& run, const Event& event) {
  verdict.ending = Ending::Evicted;
  verdict.reason = event.reason;
  verdict.code = event.code;
  verdict.subcode = event.subcode;
  const bool removed = event.type == EventType::Aborted || event.code == code::kJobRemoved;
  if (!readReason(verdict, removed)) {
    if (removed) {
      readRemoval(verdict, history);
    } else if (event.code != 0) {
      readCode(verdict, history, run);
    } else if (event.type == EventType::Evicted) {
      verdict.possible = uncodedCauses(history, run);
    } else if (event.reason.empty() || event.cutShort) {
      verdict.possible = {Cause::StartdHold, Cause::JobPolicy, Cause::SystemPolicy, Cause::UserHold};
    }
  }
  if (event.cutShort) verdict.remarks.emplace_back("The log is cut off in the middle of this event.");
  if (verdict.possible.empty()) verdict.ending = Ending::Failed;
  const bool afterExit = containsIgnoreCase(verdict.knob, "on_exit_") || verdict.code == code::kCheckpointed;
  if (afterExit) verdict.ending = Ending::Requeued;
}

// Without a shadow's words there is only its exit status.
void readExitStatus(Verdict& verdict, const History& history, const Run& run) {
  using history::SignKind;
  const std::array<std::pair<SignKind, Causes>, 4> meanings = {{
      {SignKind::ShadowKilled, {Cause::UserHold, Cause::UserRemove, Cause::JobPolicy, Cause::SystemPolicy}},
      {SignKind::ShadowHeld, {Cause::JobPolicy, Cause::SystemPolicy, Cause::StartdHold}},
      {SignKind::ShadowRemoved, {Cause::JobPolicy, Cause::SystemPolicy}},
      {SignKind::ShadowRequeued, {}},
  }};
  for (const auto& [kind, causes] : meanings) {
    const history::Sign* sign =
        run.schedd.find(kind) != nullptr ? run.schedd.find(kind) : run.shadow.find(kind);
    if (sign == nullptr) continue;
    if (!causes.empty()) {
      verdict.possible = causes;
      verdict.ending = Ending::Evicted;
    } else if (verdict.ending == Ending::None) {
      verdict.possible = uncodedCauses(history, run);
      verdict.ending = Ending::Unclear;  // a job that exits and is retried has this status too
    }
    verdict.evidence.push_back({sign->line});
    return;
  }
}

}  // namespace

Causes uncodedCauses(const History& history, const Run& run) {
  Causes causes = {Cause::RankPreemption, Cause::PriorityPreemption, Cause::StartdPreempt,
                   Cause::Drain,          Cause::AdminVacate,        Cause::StartdShutdown,
                   Cause::UserVacate,     Cause::CondorNow,          Cause::ScheddShutdown};
  if (history.ad == nullptr || hasPolicy(history, "PeriodicVacate")) causes.push_back(Cause::JobPolicy);
  // An event log would have gone on to show these.
  const Event* evicted = run.find(EventType::Evicted);
  if (!run.endIsLogged || (evicted != nullptr && evicted->cutShort)) {
    if (!includes(causes, Cause::JobPolicy)) causes.push_back(Cause::JobPolicy);
    causes.insert(causes.end(), {Cause::StartdHold, Cause::SystemPolicy, Cause::UserHold, Cause::UserRemove,
                                 Cause::LostContact});
  }
  return causes;
}

Verdict judgeFromEvents(const History& history, const Run& run) {
  Verdict verdict;
  const Event* evicted = run.find(EventType::Evicted);
  const Event* exited = evicted != nullptr && evicted->requeued ? evicted : run.find(EventType::Terminated);
  const Event* lost = run.find(EventType::ReconnectFailed);
  const Event* disconnected = run.find(EventType::Disconnected);
  const bool neverCameBack = !run.events.empty() && &run.events.back() == disconnected && run.superseded;
  const Event* act =
      run.find(EventType::Held) != nullptr ? run.find(EventType::Held) : run.find(EventType::Aborted);

  if (exited != nullptr) {
    verdict.ending = exited->requeued ? Ending::Requeued : Ending::Exited;
    verdict.reason = exited->reason;
    quote(verdict, *exited);
  } else if (lost != nullptr || neverCameBack) {
    verdict.ending = Ending::Evicted;
    verdict.possible = {Cause::LostContact};
    verdict.reason = lost != nullptr ? lost->reason : "";
    verdict.code = evicted != nullptr ? evicted->code : 0;
    if (disconnected != nullptr) quote(verdict, *disconnected);
    if (lost != nullptr) quote(verdict, *lost);
  } else if (act != nullptr) {
    // If the log is cut off in the second event, the first may say as much.
    const bool firstSaysMore = act->cutShort && evicted != nullptr && evicted->code != 0;
    readEnding(verdict, history, run, firstSaysMore ? *evicted : *act);
    if (evicted != nullptr) verdict.evidence.push_back({evicted->line});
    quote(verdict, *act);
  } else if (evicted != nullptr) {
    readEnding(verdict, history, run, *evicted);
    quote(verdict, *evicted);
    if (!run.endIsLogged && evicted->code == 0) readExitStatus(verdict, history, run);
  } else if (const Event* failure = run.find(EventType::ShadowException)) {
    verdict.ending = Ending::Failed;
    verdict.reason = failure->reason;
    quote(verdict, *failure);
  } else {
    readExitStatus(verdict, history, run);
  }
  return verdict;
}

}  // namespace condor_policy::eviction
