#include "explain/eviction/wording.h"

#include <algorithm>
#include <map>

#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/hold/reason_text.h"

namespace condor_policy::eviction {
namespace {

using hold::quoteReason;

std::string describeRival(const RunVerdict& verdict) {
  const std::string id = verdict.byJob ? verdict.byJob->text() : "";
  if (verdict.by.starts_with("DedicatedScheduler")) {
    return cat(id.empty() ? "a parallel job" : "parallel job " + id, " (of ", verdict.by, ")");
  }
  if (verdict.by.empty()) return "another job";
  return cat(id.empty() ? "a job" : "job " + id, " of ", verdict.by);
}

std::string describeRankPreemption(const RunVerdict& verdict) {
  const history::PreemptionFigures* contest = verdict.contest();
  const bool hasScores = contest != nullptr && verdict.ownRank && contest->rank > *verdict.ownRank;
  return cat("that machine prefers ", describeRival(verdict), " and gave it the slot",
             hasScores ? cat(": the machine's RANK setting scores that job ", contest->rank, " and this one ",
                             *verdict.ownRank)
                       : " (its RANK setting)");
}

// The priorities are no reason in themselves: the rule may read quotas instead, or nothing.
std::string describePriorityPreemption(const RunVerdict& verdict) {
  const history::PreemptionFigures* contest = verdict.contest();
  std::string text = "the pool's rule for sharing among users (PREEMPTION_REQUIREMENTS) gave the slot to " +
                     describeRival(verdict);
  if (contest == nullptr || verdict.match->merged) return text;
  return cat(text, ", whose user priority was ", contest->priority, " against this owner's ",
             contest->victimPriority, " (lower is better)");
}

std::string describeDrain(const RunVerdict& verdict) {
  if (verdict.byDefrag) return "condor_defrag was emptying that machine, to make room for large jobs";
  const std::string text = "that machine was being emptied of jobs (condor_drain";
  if (verdict.drainReason.empty()) return text + " or condor_defrag)";
  // Without -reason, the tool gives "by USER".
  if (verdict.drainReason.starts_with("by ")) return cat(text, ", run ", verdict.drainReason, ")");
  return cat(text, ")", quoteReason(verdict.drainReason));
}

// What a policy did, and its own words if it has any.
std::string describePolicy(std::string_view deed, const RunVerdict& verdict) {
  return cat(
      "a rule ", verdict.cause() == StopCause::JobPolicy ? "in its own submit file" : "of the submit host",
      verdict.knob.empty() ? "" : cat(" (", verdict.knob, ")"), ' ', deed, quoteReason(verdict.reason));
}

std::string describeCommand(const RunVerdict& verdict, std::string_view deed, std::string_view tool) {
  const bool isStock = verdict.reason.empty() || verdict.reason.starts_with("via condor_");
  return cat(verdict.by.empty() ? "someone" : verdict.by, ' ', deed, " (", tool, ")",
             isStock ? "" : quoteReason(verdict.reason));
}

std::string describeLoss(const Run& run, const RunVerdict& verdict) {
  std::string_view what = "the submit host lost contact with it";
  if (verdict.code == code::kStartdException) {
    what = "HTCondor crashed on that machine";
  } else if (run.startd.has(SignKind::StarterDied)) {
    what = "the process that looked after it there (condor_starter) died";
  } else if (run.startd.has(SignKind::Restarted)) {
    what = "HTCondor died on that machine, and came back without the job";
  }
  return cat(what, quoteReason(verdict.reason));
}

std::string describePreemptRule(const RunVerdict& verdict) {
  const auto isForBackfill = [](const CitedSetting& setting) {
    const std::string& condition = setting.clause.empty() ? setting.value : setting.clause;
    return containsIgnoreCase(condition, "ResourceConflict") && !hasText(condition, "||");
  };
  return cat("that machine's own rule for stopping jobs (", verdict.knob, ") became true",
             std::ranges::any_of(verdict.settings, isForBackfill)
                 ? ": the job had a backfill slot, and another job needed the same resources"
                 : "");
}

std::string describePilot(const Run& run, const RunVerdict& verdict) {
  const std::string pilot =
      cat("the pilot (glidein) that provided its slot", run.pilot.site.empty() ? "" : " at ", run.pilot.site);
  if (verdict.pilotEnd == PilotEnd::OnTime) return pilot + " reached the end of its time";
  if (verdict.pilotEnd == PilotEnd::Unknown)
    return pilot + " went silent, as when its site stops it or the network fails";
  return cat(pilot, verdict.cause() == StopCause::LostContact ? " went silent " : " was stopped ",
             formatDuration(verdict.pilotSecondsLeft),
             " before its time was up, most likely because the site preempted it");
}

// For an eviction whose cause is open.
std::string describeWhatWouldSettleIt(const Run& run, const RunVerdict& verdict) {
  if (run.machine().empty() && !run.endIsLogged) return "; the job's event log may";
  if (verdict.may(StopCause::ScheddShutdown) && verdict.possible.size() == 2)
    return run.schedd ? "" : "; the submit host's SchedLog would";
  if (verdict.pilotEnd != PilotEnd::None)
    return "; the pilot's StartLog would, which its site or factory may have kept";
  return run.startd ? "" : "; that machine's StartLog would";
}

std::string describeCause(const Run& run, const RunVerdict& verdict, StopCause cause) {
  const bool held = run.has(EventType::Held);
  const std::string_view deed = held                          ? "put it on hold"
                                : run.has(EventType::Aborted) ? "removed it"
                                                              : "stopped it";
  if (verdict.code == code::kHibernate) return "that machine went to sleep (HIBERNATE)";
  if (verdict.code == code::kRehoming)
    return "an administrator moved that machine to another submit host, which stops its jobs";
  switch (cause) {
    case StopCause::RankPreemption: return describeRankPreemption(verdict);
    case StopCause::PriorityPreemption: return describePriorityPreemption(verdict);
    case StopCause::StartdPreempt: return describePreemptRule(verdict);
    case StopCause::StartdHold:
      if (verdict.diagnosis && verdict.diagnosis->kind != "startd-hold") return verdict.diagnosis->what;
      return cat("that machine stopped it", held ? " and put it on hold" : "",
                 verdict.knob.empty() ? "" : cat(" (", verdict.knob, ")"), quoteReason(verdict.reason));
    case StopCause::Drain: return describeDrain(verdict);
    case StopCause::JobPolicy:
    case StopCause::SystemPolicy: return describePolicy(deed, verdict);
    case StopCause::UserHold: return describeCommand(verdict, "put it on hold", "condor_hold");
    case StopCause::UserRemove: return describeRemoval(verdict);
    case StopCause::LostContact: return describeLoss(run, verdict);
    default: return std::string(describe(cause));
  }
}

// "rank-preemption", "user-vacate or condor-now", "cause not settled".
std::string nameCauses(const RunVerdict& verdict) {
  return verdict.possible.size() > 2 ? "cause not settled"
                                     : join(mapEach(verdict.possible, causeName), " or ");
}

}  // namespace

std::string describeRemoval(const RunVerdict& verdict) {
  if (verdict.isByPolicy()) return describePolicy("removed it", verdict);
  if (!verdict.cause())
    return verdict.reason.empty()
               ? "someone or some rule removed it"
               : "a rule of its submit file or of the submit host removed it" + quoteReason(verdict.reason);
  if (verdict.reason.starts_with("removed because <OtherJob"))
    return "the DAG that it belongs to was removed";
  if (verdict.reason.starts_with("DAG ") || verdict.reason.starts_with("Node Error: "))
    return "DAGMan removed it" + quoteReason(textBefore(verdict.reason, " (by user "));
  return describeCommand(verdict, "removed it", "condor_rm");
}

std::string describeExit(const Run& run) {
  static const std::map<int, std::string_view> kSignals = {
      {4, "SIGILL, an instruction that this processor lacks"},
      {6, "SIGABRT"},
      {8, "SIGFPE"},
      {9, "SIGKILL"},
      {11, "SIGSEGV, a crash"},
      {15, "SIGTERM"}};
  for (const JobEvent& event : run.events) {
    if (event.signal)
      return cat("was ended by signal ", *event.signal,
                 kSignals.contains(*event.signal) ? cat(" (", kSignals.at(*event.signal), ")") : "");
    if (event.exitCode) return cat("exited with code ", *event.exitCode);
  }
  return "exited";
}

std::string explainEviction(const JobStory& story, std::size_t run) {
  const Run& where = story.history.runs[run];
  const RunVerdict& verdict = story.verdicts[run];
  const std::string from = where.machine().empty() ? "from its machine" : "from " + where.machine();
  const bool wentSilent = verdict.pilotEnd == PilotEnd::Unknown &&
                          verdict.cause() == StopCause::LostContact && verdict.code != code::kStartdException;
  if (verdict.pilotEnd == PilotEnd::OnTime || verdict.pilotEnd == PilotEnd::Early || wentSilent)
    return cat(from, verdict.cause() ? " because " : " as ", describePilot(where, verdict));
  if (verdict.cause()) {
    return cat(from, verdict.byElimination ? ", and the configuration leaves one cause: " : " because ",
               describeCause(where, verdict, *verdict.cause()));
  }
  if (verdict.mustBePreemption()) {
    return cat(from, " to make room for ", describeRival(verdict), "; these files do not settle ",
               verdict.by.empty() ? "whose, or " : "", "why it came first",
               verdict.match != nullptr ? "" : ", but the NegotiatorLog would");
  }
  const JobEvent* woken = where.find(EventType::Unsuspended);
  const bool sleptToTheEnd = where.has(EventType::Suspended) && where.end &&
                             (woken == nullptr || history::secondsBetween(woken->line.time, *where.end) <= 2);
  return cat(from, sleptToTheEnd ? " while suspended, as on a desktop that someone is using" : "",
             ", and these files do not settle why",
             verdict.reason.empty() ? "" : cat(" (HTCondor says \"", verdict.reason, "\")"),
             describeWhatWouldSettleIt(where, verdict));
}

std::string describeSetback(const JobStory& story, const Setback& setback) {
  const RunVerdict& verdict = story.verdictOf(setback);
  if (story.isEviction(setback)) {
    const bool heldForAnotherReason =
        setback.held && verdict.diagnosis && verdict.diagnosis->kind.ends_with("-output");
    const bool heldForLimit = setback.held && verdict.cause() == StopCause::StartdHold && verdict.diagnosis &&
                              verdict.diagnosis->kind != "startd-hold";
    if (heldForLimit)
      return cat("was stopped", setback.machine.empty() ? "" : " on ", setback.machine, " and held because ",
                 verdict.diagnosis->what);
    return cat("was evicted ", explainEviction(story, *setback.run),
               heldForAnotherReason ? ", and was then held because " + verdict.diagnosis->what : "");
  }
  if (setback.removed || !verdict.diagnosis) return "left the queue because " + describeRemoval(verdict);
  const bool ran = setback.run && !story.history.runs[*setback.run].neverStarted;
  if (setback.held) return "was held because " + verdict.diagnosis->what;
  return cat(ran ? "failed" : "failed to start", setback.machine.empty() ? "" : " on ", setback.machine,
             " because ", verdict.diagnosis->what);
}

std::string nameSetback(const JobStory& story, const Setback& setback) {
  const RunVerdict& verdict = story.verdictOf(setback);
  const bool hasCause = story.isEviction(setback) || setback.removed;
  return hasCause || !verdict.diagnosis ? nameCauses(verdict) : verdict.diagnosis->kind;
}

std::string describeEnding(const JobStory& story, std::size_t run) {
  const Run& which = story.history.runs[run];
  const RunVerdict& verdict = story.verdicts[run];
  const bool held = which.has(EventType::Held);
  switch (verdict.ending) {
    case Ending::Evicted: return cat(held ? "evicted and held (" : "evicted (", nameCauses(verdict), ")");
    case Ending::Exited: return describeExit(which);
    case Ending::Requeued:
      if (verdict.code == code::kCheckpointed) return "saved a checkpoint, to go on in another slot";
      return describeExit(which) + (held ? ", and was held" : ", to be run again");
    case Ending::Failed:
      return cat(which.neverStarted ? "failed to start" : "failed", held ? ", and was held" : "",
                 verdict.diagnosis ? cat(" (", verdict.diagnosis->kind, ")") : "");
    case Ending::Unclear: return "ended; these files do not say how";
    case Ending::None: break;
  }
  const EventType last = which.events.empty() ? EventType::Executing : which.events.back().type;
  const std::int64_t status = which.ad != nullptr ? which.ad->integer("JobStatus").value_or(0) : 0;
  if (last == EventType::Suspended || (which.events.empty() && status == history::kSuspended))
    return "suspended";
  if (status == history::kTransferring) return "sending its output back";
  return last == EventType::Disconnected ? "out of contact" : "still running";
}

std::string describeEvent(const JobEvent& event) {
  switch (event.type) {
    case EventType::Submitted: return "submitted";
    case EventType::Held: return "held" + quoteReason(event.reason);
    case EventType::Released: return "released" + quoteReason(event.reason);
    case EventType::PostScript:
      return event.signal ? cat("POST script ended by signal ", *event.signal)
                          : cat("POST script exited with code ", event.exitCode.value_or(0));
    case EventType::Aborted: return "removed" + quoteReason(event.reason);
    case EventType::ShadowException:
    case EventType::RemoteError: return "failed to start" + quoteReason(event.reason);
    case EventType::Suspended: return "suspended";
    case EventType::Unsuspended: return "woken";
    case EventType::Disconnected: return "contact lost";
    case EventType::Reconnected: return "contact regained";
    default: return {};
  }
}

}  // namespace condor_policy::eviction
