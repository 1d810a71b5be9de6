#include "explain/eviction/judging.h"

#include <array>

#include "engine/facts/universes.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::eviction {
namespace {

struct SignMeaning {
  SignKind kind;
  StopCause cause;
  std::string_view meaning;
};

constexpr std::array kSignMeanings = {
    SignMeaning{SignKind::RankClaim, StopCause::RankPreemption,
                "the machine accepts a job that it ranks higher"},
    SignMeaning{SignKind::PriorityClaim, StopCause::PriorityPreemption,
                "the machine accepts another user's job"},
    SignMeaning{SignKind::PreemptTrue, StopCause::StartdPreempt, "the machine decides to stop the job"},
    SignMeaning{SignKind::WantHold, StopCause::StartdHold, "and to put it on hold"},
    SignMeaning{SignKind::Drain, StopCause::Drain, "the machine is told to empty itself"},
    SignMeaning{SignKind::VacateCommand, StopCause::AdminVacate, "the machine receives condor_vacate"},
    SignMeaning{SignKind::Shutdown, StopCause::StartdShutdown, "HTCondor on the machine is told to stop"},
    SignMeaning{SignKind::Coalesced, StopCause::CondorNow,
                "the slot is handed over, as only condor_now does"},
    SignMeaning{SignKind::StarterDied, StopCause::LostContact, "the process that looks after the job dies"},
    SignMeaning{SignKind::LeaseExpired, StopCause::LostContact,
                "the machine hears nothing from the submit host"},
    SignMeaning{SignKind::Restarted, StopCause::LostContact,
                "HTCondor starts afresh on the machine, without having been shut down"},
};

void keepOnly(RunVerdict& verdict, const Causes& causes) {
  const Causes kept = allThat(verdict.possible, [&](StopCause cause) { return hasItem(causes, cause); });
  if (!kept.empty()) verdict.possible = kept;
}

// The last reason that the machine gave before it began to stop the job. A later one changed nothing.
std::optional<StopCause> machinesReason(const Run& run, const Causes& allowed) {
  std::optional<StopCause> reason;
  bool stopping = false;
  for (const Sign& sign : run.startd->signs) {
    stopping = stopping || sign.kind == SignKind::Preempting || sign.kind == SignKind::Deactivated ||
               sign.kind == SignKind::DeactivatedForcibly || sign.kind == SignKind::JobDone;
    const SignMeaning* known = firstWith(kSignMeanings, &SignMeaning::kind, sign.kind);
    if (known == nullptr || !hasItem(allowed, known->cause)) continue;
    const bool comesAfter = sign.kind == SignKind::WantHold || sign.kind == SignKind::Coalesced;
    if (!stopping || comesAfter) reason = known->cause;
  }
  return reason;
}

// The submit side asked the machine to stop the job, before the machine had any reason of its own.
const Sign* requestToStop(const Run& run) {
  for (const Sign& sign : run.startd->signs) {
    if (sign.kind == SignKind::Preempting) break;
    if (sign.kind == SignKind::Deactivated || sign.kind == SignKind::DeactivatedForcibly) return &sign;
  }
  return nullptr;
}

// For a run whose end only the machine has logged.
void judgeFromMachineAlone(RunVerdict& verdict, const JobHistory& history, const Run& run) {
  const Causes causes = uncodedCauses(history, run);
  const Sign* done = run.startd.find(SignKind::JobDone);
  const Sign* request = requestToStop(run);
  const bool stopped =
      run.startd->end || run.startd.has(SignKind::Preempting) || run.startd.has(SignKind::Restarted);
  if (!stopped) return;
  // Old releases use the forcible request after an ordinary exit too.
  const bool ambiguous = request != nullptr && request->kind == SignKind::DeactivatedForcibly;
  if (machinesReason(run, causes) || (done == nullptr && !ambiguous && !run.startd->signs.empty() &&
                                      (request != nullptr || run.startd.has(SignKind::Preempting)))) {
    verdict.ending = Ending::Evicted;
    verdict.possible = causes;
  } else if (verdict.ending == Ending::None) {
    verdict.ending = done != nullptr ? Ending::Exited : Ending::Unclear;
    if (done != nullptr) verdict.quote(done->line, "the job has ended by itself");
    if (ambiguous) verdict.quote(request->line, "the submit host is done with the run");
  }
}

void hearMachine(RunVerdict& verdict, const JobHistory& history, const Run& run) {
  // This code says only that the machine passed on no reason.
  const Causes allowed = verdict.code == code::kUnspecified ? uncodedCauses(history, run) : verdict.possible;
  const Sign* request = requestToStop(run);
  if (const std::optional<StopCause> reason = machinesReason(run, allowed)) {
    verdict.possible = {*reason};
  } else if (request != nullptr && !verdict.cause() && verdict.code != code::kPriorityUser) {
    verdict.possible = allowed;
    Causes causes = {StopCause::UserVacate, StopCause::JobPolicy,  StopCause::SystemPolicy,
                     StopCause::UserHold,   StopCause::UserRemove, StopCause::ScheddShutdown};
    // condor_now stops the job at once and keeps the claim, to merge it.
    const bool gentle = request->kind == SignKind::Deactivated;
    if (!gentle && !run.startd.has(SignKind::ClaimMovedOn)) causes.push_back(StopCause::CondorNow);
    keepOnly(verdict, causes);
    verdict.quote(request->line, "the submit host asks the machine to stop the job");
    if (const Sign* released = run.startd.find(SignKind::ClaimMovedOn); released && !gentle) {
      verdict.quote(released->line, "the slot is given up, not handed over as by condor_now");
    }
  } else if (run.startd.has(SignKind::Preempting) && !verdict.cause() && request == nullptr) {
    // A machine that stops a job without a word is merging slots for the negotiator.
    if (run.startd->successor) keepOnly(verdict, {StopCause::RankPreemption, StopCause::PriorityPreemption});
    verdict.quote(run.startd.find(SignKind::Preempting)->line, "the machine gives no reason");
  }
}

void hearSubmitSide(RunVerdict& verdict, const Run& run) {
  if (verdict.cause()) return;
  // A schedd that saw the run end would have logged its own shutdown before.
  if (run.schedd && run.schedd->end && !run.schedd.has(SignKind::ScheddShutdown)) {
    std::erase(verdict.possible, StopCause::ScheddShutdown);
  }
  if (const Sign* sign = run.schedd.find(SignKind::ScheddShutdown);
      sign != nullptr && !run.has(EventType::Reconnected) &&
      (verdict.may(StopCause::ScheddShutdown) || verdict.code == code::kScheddVacate)) {
    verdict.possible = {StopCause::ScheddShutdown};
    verdict.quote(sign->line, "the submit host stops all its jobs");
  } else if (const Sign* gentle = run.shadow.find(SignKind::AskedGently);
             gentle && verdict.may(StopCause::UserVacate)) {
    keepOnly(verdict, {StopCause::UserVacate, StopCause::ScheddShutdown});
    verdict.quote(gentle->line, "the job is given time to stop, which condor_now never does");
  }
}

bool forbidsPriority(const history::LoggedMatch& match) {
  return match.requirements && equalsIgnoreCase(trim(textAfter(match.requirements->text, " = ")), "false");
}

// Why the negotiator made the match, if its log tells.
void readMatch(RunVerdict& verdict, const history::LoggedMatch& match) {
  keepOnly(verdict, {StopCause::RankPreemption, StopCause::PriorityPreemption});
  if (match.contestLine) {
    verdict.quote(*match.contestLine,
                  match.merged
                      ? "the pool's matchmaker takes several slots; the first figures are placeholders"
                      : "the pool's matchmaker gives the slot away");
  }
  if (match.job) verdict.quote(match.line, cat("job ", match.job->text(), " gets it"));
  if (match.contest && !match.merged) verdict.ownRank = match.contest->victimRank;
  if (verdict.cause()) return;
  if (match.stated && match.stated->kind == SignKind::RankClaim) {
    verdict.possible = {StopCause::RankPreemption};
    verdict.quote(match.stated->line);
  } else if ((verdict.ownRank && match.contest->rank > *verdict.ownRank) || match.victim == match.submitter) {
    verdict.possible = {StopCause::RankPreemption};  // nobody outranks themselves in priority
  } else if (forbidsPriority(match)) {
    verdict.possible = {StopCause::RankPreemption};
    verdict.quote(*match.requirements, "the matchmaker's setting at the time rules out user priority");
  } else if (verdict.ownRank) {
    verdict.possible = {StopCause::PriorityPreemption};
  }
}

void findWhoTookTheSlot(RunVerdict& verdict, const history::Logs& all, const JobHistory& history,
                        const Run& run) {
  const bool preempted = verdict.mustBePreemption();
  verdict.match = findPreemptingMatch(all, history, run, preempted);
  if (verdict.match != nullptr) {
    readMatch(verdict, *verdict.match);
    verdict.by = verdict.match->submitter;
    verdict.byJob = verdict.match->job;
  }
  if (!run.startd || !run.startd->successor || (!preempted && verdict.match == nullptr)) return;
  const history::Successor& successor = *run.startd->successor;
  if (successor.job) verdict.byJob = successor.job;
  if (verdict.match != nullptr) return;
  verdict.by = successor.owner;
  verdict.quote(successor.line, "the slot's next user");
}

void quoteMachine(RunVerdict& verdict, const Run& run) {
  const auto add = [&](SignKind kind, std::string_view meaning) {
    if (const Sign* sign = run.startd.find(kind)) verdict.quote(sign->line, meaning);
  };
  for (const SignMeaning& known : kSignMeanings) {
    const bool leadsToHold =
        known.cause == StopCause::StartdPreempt && verdict.cause() == StopCause::StartdHold;
    if (known.cause == verdict.cause() || leadsToHold) add(known.kind, known.meaning);
  }
  add(SignKind::RetirementCutShort, "the job's time to stop is taken out of its protected time");
  add(SignKind::Killed, "the job did not stop when asked, and is killed");
}

void findWhoDrained(RunVerdict& verdict, const history::Logs& all, const Run& run) {
  const Sign* sign = run.startd.find(SignKind::Drain);
  if (sign != nullptr) verdict.drainReason = sign->detail;
  verdict.byDefrag = verdict.drainReason.starts_with("Defrag");
  if (!run.end || (!verdict.drainReason.empty() && !verdict.byDefrag)) return;
  const history::LogTime asked = sign != nullptr ? sign->line.time.plus(run.startd.offset) : *run.end;
  const std::int64_t longest = sign != nullptr ? 0 : run.seconds().value_or(0);
  const auto fits = [&](const history::DefragRequest& request) {
    if (!equalsIgnoreCase(request.machine, run.machine())) return false;
    const std::int64_t lead = history::secondsBetween(request.line.time, asked);
    return (lead >= -history::kClockSkew && lead <= longest + history::kClockSkew) ||
           (verdict.byDefrag && history::isZoneAndSkew(lead));
  };
  const history::DefragRequest* request = lastThat(all.defragRequests, fits);
  if (request == nullptr) return;
  verdict.byDefrag = true;
  verdict.quote(request->line, "condor_defrag picks the machine");
}

// The log has a second start and no end between. Only a shadow that is killed leaves none.
bool endedInSilence(const JobHistory& history, const Run& run) {
  if (!run.superseded || run.endIsLogged || &run == &history.runs.back()) return false;
  const JobEvent* start = run.find(EventType::Executing);
  const JobEvent* next = (&run + 1)->find(EventType::Executing);
  return start != nullptr && next != nullptr && start->line.file == next->line.file &&
         history.adInteger("JobUniverse") != facts::kGridUniverse;
}

// The output that an eviction sends back can fail, and the job's log then tells only of that.
bool failedWhileBeingEvicted(const RunVerdict& verdict, const JobHistory& history, const Run& run) {
  return verdict.ending == Ending::Failed && verdict.code == code::kTransferOutput && run.startd &&
         run.startd.has(SignKind::Preempting) && !run.startd.has(SignKind::JobDone) &&
         requestToStop(run) == nullptr && machinesReason(run, uncodedCauses(history, run));
}

}  // namespace

RunVerdict judgeFromLogs(const history::Logs& all, const JobHistory& history, const Run& run) {
  RunVerdict verdict = judgeFromEvents(history, run);
  const auto isOpen = [&verdict] {
    return verdict.ending == Ending::None || verdict.ending == Ending::Unclear;
  };
  if (failedWhileBeingEvicted(verdict, history, run)) {
    verdict.ending = Ending::Evicted;
    verdict.possible = uncodedCauses(history, run);
  }
  if (isOpen() && endedInSilence(history, run)) {
    verdict.ending = Ending::Evicted;
    verdict.possible = {StopCause::ScheddShutdown, StopCause::LostContact};
    verdict.quote((&run + 1)->find(EventType::Executing)->line,
                  "the job starts anew, with no end of the run before");
    hearSubmitSide(verdict, run);
    return verdict;
  }
  if (isOpen() && run.startd) judgeFromMachineAlone(verdict, history, run);
  if (verdict.ending == Ending::None && (run.superseded || run.end)) verdict.ending = Ending::Unclear;
  if (verdict.ending != Ending::Evicted) {
    verdict.possible.clear();
    return verdict;
  }
  if (run.startd) hearMachine(verdict, history, run);
  hearSubmitSide(verdict, run);
  if (verdict.mayBePreemption()) findWhoTookTheSlot(verdict, all, history, run);
  if (run.startd) quoteMachine(verdict, run);
  if (verdict.cause() == StopCause::Drain) findWhoDrained(verdict, all, run);
  return verdict;
}

}  // namespace condor_policy::eviction
