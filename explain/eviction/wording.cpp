#include "explain/eviction/wording.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include "engine/history/log_text.h"
#include "engine/source/text.h"

namespace condor_policy::eviction {
namespace {

using history::EventType;
using history::JobEvent;

std::string inQuotes(std::string_view reason) { return reason.empty() ? "" : cat(": \"", reason, '"'); }

std::string describeRival(const RunVerdict& verdict) {
  const std::string id = verdict.byJob ? verdict.byJob->text() : "";
  if (verdict.by.starts_with("DedicatedScheduler")) {
    return cat(id.empty() ? "a parallel job" : "parallel job " + id, " (of ", verdict.by, ")");
  }
  if (verdict.by.empty()) return "another job";
  return cat(id.empty() ? "a job" : "job " + id, " of ", verdict.by);
}

const history::PreemptionFigures* contestOf(const RunVerdict& verdict) {
  return verdict.match != nullptr && verdict.match->contest ? &*verdict.match->contest : nullptr;
}

std::string describeRankPreemption(const RunVerdict& verdict) {
  const history::PreemptionFigures* contest = contestOf(verdict);
  const bool hasScores = contest != nullptr && verdict.ownRank && contest->rank > *verdict.ownRank;
  return cat("that machine prefers ", describeRival(verdict), " and gave it the slot",
             hasScores ? cat(": the machine's RANK setting scores that job ", contest->rank, " and this one ",
                             *verdict.ownRank)
                       : " (its RANK setting)");
}

// The priorities are no reason in themselves: the rule may read quotas instead, or nothing.
std::string describePriorityPreemption(const RunVerdict& verdict) {
  const history::PreemptionFigures* contest = contestOf(verdict);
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
  return cat(text, ")", inQuotes(verdict.drainReason));
}

// What a policy did, and its own words if it has any.
std::string describePolicy(const Run& run, const RunVerdict& verdict, std::string_view whose) {
  std::string_view deed = "stopped it";
  if (run.find(EventType::Held) != nullptr) deed = "put it on hold";
  if (run.find(EventType::Aborted) != nullptr) deed = "removed it";
  return cat("a rule ", whose, verdict.knob.empty() ? "" : cat(" (", verdict.knob, ")"), ' ', deed,
             inQuotes(verdict.reason));
}

std::string describeCommand(const RunVerdict& verdict, std::string_view deed, std::string_view tool) {
  const bool isStock = verdict.reason.empty() || verdict.reason.starts_with("via condor_");
  return cat(verdict.by.empty() ? "someone" : verdict.by, ' ', deed, " (", tool, ")",
             isStock ? "" : inQuotes(verdict.reason));
}

std::string describeLoss(const Run& run, const RunVerdict& verdict) {
  std::string_view what = "the submit machine lost contact with it";
  if (run.startd.find(history::SignKind::StarterDied) != nullptr) {
    what = "the process that looked after it there (condor_starter) died";
  } else if (run.startd.find(history::SignKind::Restarted) != nullptr) {
    what = "HTCondor died on that machine, and came back without the job";
  }
  return cat(what, inQuotes(verdict.reason));
}

std::string describeCause(const Run& run, const RunVerdict& verdict, StopCause cause) {
  switch (cause) {
    case StopCause::RankPreemption: return describeRankPreemption(verdict);
    case StopCause::PriorityPreemption: return describePriorityPreemption(verdict);
    case StopCause::StartdPreempt:
      return cat("that machine's own rule for stopping jobs (", verdict.knob,
                 ") became true; no other job had a part in it");
    case StopCause::StartdHold:
      return cat("that machine stopped it and put it on hold",
                 verdict.knob.empty() ? "" : cat(" (", verdict.knob, ")"), inQuotes(verdict.reason));
    case StopCause::Drain: return describeDrain(verdict);
    case StopCause::JobPolicy: return describePolicy(run, verdict, "in its own submit file");
    case StopCause::SystemPolicy: return describePolicy(run, verdict, "of the submit machine");
    case StopCause::UserHold: return describeCommand(verdict, "put it on hold", "condor_hold");
    case StopCause::UserRemove:
      if (verdict.reason.starts_with("removed because <OtherJob"))
        return "the DAG that it belongs to was removed";
      return describeCommand(verdict, "removed it", "condor_rm");
    case StopCause::LostContact: return describeLoss(run, verdict);
    default: return std::string(describe(cause));
  }
}

std::string describeExit(const Run& run) {
  for (const JobEvent& event : run.events) {
    if (event.signal) return cat("was ended by signal ", *event.signal);
    if (event.exitCode) return cat("exited with code ", *event.exitCode);
  }
  return "exited";
}

std::string onMachine(const Run& run) { return run.machine().empty() ? "" : " on " + run.machine(); }

// For a job that has no runs.
std::string describeWaiting(const JobHistory& history) {
  const EventType last = history.between.empty() ? EventType::Submitted : history.between.back().type;
  if (last != EventType::Submitted && last != EventType::Released) {
    return cat("there is no run of it here, and its last event is ", describeEvent(history.between.back()),
               ".");
  }
  std::string text = "it was waiting for a slot when these files end.";
  if (history.rejection != nullptr) {
    text += cat(" The pool's matchmaker last passed it over at ", history.rejection->line.time.text(),
                inQuotes(history.rejection->reason), ". `condor-policy explain` says why a job waits.");
  }
  return text;
}

// What an owner may have taken for an eviction.
std::string describeLookalikes(const JobStory& story) {
  const auto count = [&](const auto& test) {
    std::size_t total = 0;
    for (std::size_t i = 0; i < story.verdicts.size(); ++i) total += test(i) ? 1 : 0;
    return total;
  };
  const auto earlier = [&](Ending ending) {
    return count(
        [&](std::size_t i) { return i + 1 < story.verdicts.size() && story.verdicts[i].ending == ending; });
  };
  const auto having = [&](EventType type) {
    return count([&](std::size_t i) { return story.history.runs[i].find(type) != nullptr; });
  };
  std::string text;
  if (const std::size_t runs = earlier(Ending::Requeued)) {
    text += cat(" Before that it exited by itself ", runs == 1 ? "once" : counted(runs, "time"),
                " and a policy ran it again, which the log words as an eviction.");
  }
  if (const std::size_t runs = earlier(Ending::Failed))
    text += cat(' ', counted(runs, "earlier run"), " failed.");
  if (having(EventType::Suspended) > 0) text += " The machine suspended it for a time, which loses no work.";
  if (having(EventType::Reconnected) > 0)
    text += " Contact with it was lost and regained while it kept running.";
  return text;
}

std::string describeLastRun(const JobStory& story) {
  const Run& run = story.history.runs.back();
  const RunVerdict& verdict = story.verdicts.back();
  const std::string after = run.seconds() ? " after " + formatDuration(*run.seconds()) : "";
  switch (verdict.ending) {
    case Ending::Exited: return cat(describeExit(run), onMachine(run), after, ".");
    case Ending::Requeued:
      return cat(describeExit(run), onMachine(run), after, ", and a policy then ",
                 run.find(EventType::Held) != nullptr ? "put it on hold" : "put it back in the queue",
                 inQuotes(verdict.reason), ".");
    case Ending::Failed:
      return cat("failed", onMachine(run), after,
                 run.find(EventType::Held) != nullptr ? " and was put on hold" : "", inQuotes(verdict.reason),
                 ".");
    case Ending::None:
      return cat("was ", describeEnding(story, story.verdicts.size() - 1), onMachine(run),
                 " when these files end.");
    default: return cat("stopped", onMachine(run), after, ".");
  }
}

std::string summariseWithoutEviction(const JobStory& story) {
  const std::string job = story.history.job.text();
  // Files that begin after the job did may have missed one.
  const JobHistory& history = story.history;
  const bool seenWhole = history.submission() != nullptr ||
                         (history.ad != nullptr && history.ad->integer("NumVacates").value_or(0) == 0);
  const std::string lead = seenWhole ? cat("Job ", job, " was not evicted: ")
                                     : cat("These files show no eviction of job ", job, ": ");
  if (story.verdicts.empty()) return lead + describeWaiting(history);
  const auto unclear = static_cast<std::size_t>(
      std::count_if(story.verdicts.begin(), story.verdicts.end(),
                    [](const RunVerdict& v) { return v.ending == Ending::Unclear; }));
  if (unclear > 0) {
    return cat(
        "These files do not tell whether job ", job, " was evicted: they do not show how ",
        story.verdicts.size() == 1 ? "its run" : cat(unclear, " of its ", story.verdicts.size(), " runs"),
        " ended. The job's event log (`log =` in its submit file) or `condor_history -long ", job,
        "` would.");
  }
  return cat(lead, "it ", describeLastRun(story), describeLookalikes(story));
}

}  // namespace

std::string explainEviction(const JobStory& story, std::size_t run) {
  const Run& where = story.history.runs[run];
  const RunVerdict& verdict = story.verdicts[run];
  const std::string from = where.machine().empty() ? "from its machine" : "from " + where.machine();
  if (verdict.cause()) {
    return cat(from, verdict.byElimination ? ", and the configuration leaves one cause: " : " because ",
               describeCause(where, verdict, *verdict.cause()));
  }
  if (std::all_of(verdict.possible.begin(), verdict.possible.end(), isPreemption)) {
    return cat(from, " to make room for ", describeRival(verdict), "; these files do not settle ",
               verdict.by.empty() ? "whose, or " : "", "why it came first");
  }
  return cat(from, ", and these files do not settle why", verdict.reason.empty() ? "" : "; HTCondor says",
             inQuotes(verdict.reason));
}

std::string summarise(const JobStory& story) {
  const std::vector<std::vector<std::size_t>> groups = groupEvictions(story);
  if (groups.empty()) return summariseWithoutEviction(story);
  const std::size_t count = story.evictions().size();
  const std::string lead = cat("Job ", story.history.job.text(), " was evicted ");
  const std::string last = explainEviction(story, groups.back().back());
  if (count == 1) return cat(lead, last, ".");
  return cat(lead, count == 2 ? "twice" : cat(count, " times"), groups.size() == 1 ? " in the same way" : "",
             ", the last time ", last, ".");
}

std::string nameCauses(const RunVerdict& verdict) {
  if (verdict.possible.size() > 2) return "cause not settled";
  std::vector<std::string_view> names;
  std::transform(verdict.possible.begin(), verdict.possible.end(), std::back_inserter(names), causeName);
  return join(names, " or ");
}

std::string describeEnding(const JobStory& story, std::size_t run) {
  const Run& which = story.history.runs[run];
  const RunVerdict& verdict = story.verdicts[run];
  const bool held = which.find(EventType::Held) != nullptr;
  switch (verdict.ending) {
    case Ending::Evicted: return cat(held ? "evicted and held (" : "evicted (", nameCauses(verdict), ")");
    case Ending::Exited: return describeExit(which);
    case Ending::Requeued: return describeExit(which) + (held ? ", and was held" : ", to be run again");
    case Ending::Failed: return held ? "failed, and was held" : "failed";
    case Ending::Unclear: return "ended; these files do not say how";
    case Ending::None: break;
  }
  const EventType last = which.events.empty() ? EventType::Executing : which.events.back().type;
  if (last == EventType::Suspended) return "suspended";
  return last == EventType::Disconnected ? "out of contact" : "still running";
}

std::string describeEvent(const JobEvent& event) {
  switch (event.type) {
    case EventType::Submitted: return "submitted";
    case EventType::Held: return "held" + inQuotes(event.reason);
    case EventType::Released: return "released";
    case EventType::Aborted: return "removed" + inQuotes(event.reason);
    case EventType::ShadowException:
    case EventType::RemoteError: return "failed to start" + inQuotes(event.reason);
    case EventType::Suspended: return "suspended";
    case EventType::Unsuspended: return "woken";
    case EventType::Disconnected: return "contact lost";
    case EventType::Reconnected: return "contact regained";
    default: return {};
  }
}

std::vector<std::vector<std::size_t>> groupEvictions(const JobStory& story) {
  std::map<std::tuple<Causes, std::string, std::string, bool>, std::vector<std::size_t>> alike;
  for (const std::size_t run : story.evictions()) {
    const RunVerdict& verdict = story.verdicts[run];
    alike[{verdict.possible, verdict.knob, verdict.by, verdict.byDefrag}].push_back(run);
  }
  std::vector<std::vector<std::size_t>> groups;
  groups.reserve(alike.size());
  for (auto& [key, runs] : alike) groups.push_back(std::move(runs));
  std::sort(groups.begin(), groups.end(), [](const auto& a, const auto& b) { return a.back() < b.back(); });
  return groups;
}

std::vector<std::string> describeContents(const history::Logs& all) {
  constexpr std::size_t kMostNamed = 12;
  std::optional<history::LogTime> first;
  std::optional<history::LogTime> last;
  for (const history::LogFile& file : all.files) {
    if (file.kinds.empty()) continue;
    for (const std::optional<history::LogTime>& time : {file.first, file.last}) {
      if (!time) continue;
      // Of equal times, one with a year says more.
      const int margin = time->year != 0 ? 1 : 0;
      if (!first || history::secondsBetween(*first, *time) < margin) first = time;
      if (!last || history::secondsBetween(*time, *last) < margin) last = time;
    }
  }
  std::vector<std::string> notes;
  if (first && last) notes.push_back(cat("they run from ", first->text(), " to ", last->text()));
  const history::JobCensus& census = all.census;
  if (census.some.empty()) {
    notes.emplace_back("they mention no job");
  } else if (census.some.size() > kMostNamed) {
    notes.push_back(cat("they mention ", census.complete() ? "" : "at least ", census.some.size(),
                        " jobs, from ", census.lowest->text(), " to ", census.highest->text()));
  } else {
    std::vector<std::string> ids;
    for (const history::JobKey job : census.some) ids.push_back(job.text());
    notes.push_back(cat("they mention ", ids.size() == 1 ? "only job " : "jobs ", listInWords(ids)));
  }
  return notes;
}

}  // namespace condor_policy::eviction
