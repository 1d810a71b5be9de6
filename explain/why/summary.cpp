#include "explain/why/summary.h"

#include <algorithm>
#include <array>
#include <map>

#include "engine/facts/universes.h"
#include "engine/history/log_text.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "explain/eviction/wording.h"
#include "explain/hold/reason_text.h"

namespace condor_policy::why {
namespace {

using eviction::Ending;
using eviction::JobState;
using eviction::JobStory;
using eviction::RunVerdict;
using eviction::Setback;
using history::EventType;
using history::Run;

std::string timesInWords(std::size_t count) {
  return count == 1 ? "once" : count == 2 ? "twice" : cat(count, " times");
}

std::string whereAndWhen(const Run& run, std::string_view preposition = " on ") {
  return cat(run.machine().empty() ? "" : preposition, run.machine(),
             run.seconds() ? " after " + formatDuration(*run.seconds()) : "");
}

// What follows "is waiting for a slot", with the change to the job that would help, if one was found.
std::string describeWait(const explanation::Explanation& waiting) {
  const std::string_view reason = textAfter(waiting.verdict, " would stay idle: ");
  std::string text = reason.empty() ? ". " + waiting.verdict : cat(": ", reason);
  const auto changesTheJob = [](const explanation::Remedy& remedy) {
    return remedy.settings.empty() && remedy.lines.size() == 1 && hasText(remedy.action, "submit file");
  };
  const explanation::Remedy* remedy = firstThat(waiting.remedies, changesTheJob);
  if (remedy == nullptr) return text;
  return cat(text, ' ', remedy->goal, ", ", remedy->action, ": ", remedy->lines.front(), ".");
}

class SummaryWriter {
 public:
  SummaryWriter(const JobStory& story, const explanation::Explanation* waiting)
      : story_(story),
        history_(story.history),
        whyItWaits_(waiting != nullptr ? describeWait(*waiting) : ""),
        main_(mainSetback(story)),
        job_("Job " + nameJob(history_)) {}

  std::string write() const {
    if (story_.state == JobState::Held && main_ != nullptr) return ofHeld();
    if (story_.state == JobState::Removed && main_ != nullptr) return ofRemoved();
    if (story_.failedExit() != nullptr) return ofFailed();
    if (main_ != nullptr) return cat(job_, ' ', ofSetbacks(), '.', fix(), sinceThen(), startsInAll());
    if (story_.state != JobState::Completed && !repeatedFailures(story_).empty())
      return cat(ofRepeatedFailures(), sinceThen(), seenWhole() ? " It was not evicted." : "");
    return ofUntroubled();
  }

 private:
  const RunVerdict& verdict() const { return story_.verdictOf(*main_); }

  // A job that got through in the end needs none, unless the next will meet the same limit.
  std::string fix() const {
    const std::optional<hold::Diagnosis>& found = verdict().diagnosis;
    if (!found || found->fix.empty() || (story_.state == JobState::Completed && found->megabytes == 0))
      return {};
    return " " + found->fix;
  }

  std::string earlierTrouble() const {
    const auto differs = [&](const Setback& one) {
      return &one < main_ && eviction::nameSetback(story_, one) != eviction::nameSetback(story_, *main_);
    };
    const Setback* earlier = lastThat(story_.setbacks, differs);
    return earlier == nullptr ? ""
                              : cat(" Before that it ", eviction::describeSetback(story_, *earlier), ".");
  }

  std::string ofHeld() const {
    const bool evicted = story_.isEviction(*main_);
    if (evicted && verdict().diagnosis->kind.ends_with("-output"))
      return cat(job_, ' ', eviction::describeSetback(story_, *main_), ".", fix());
    std::string text = cat(job_, " is on hold because ", verdict().diagnosis->what, ".", fix());
    if (main_->run && !history_.runs[*main_->run].neverStarted) {
      const Run& run = history_.runs[*main_->run];
      if (evicted) text += cat(" It was evicted", whereAndWhen(run, " from "), ".");
      if (verdict().ending == Ending::Requeued)
        text += cat(" Its program had ", eviction::describeExit(run), whereAndWhen(run), ".");
    }
    if (verdict().diagnosis->kind == "user-hold")
      text += cat(" It stays so until condor_release ", history_.job.text(), ".", earlierTrouble());
    return text;
  }

  std::string ofRemoved() const {
    const Setback& removal = story_.setbacks.back();
    if (main_ != &removal) {
      const std::int64_t delay =
          main_->time && removal.time ? history::secondsElapsed(*main_->time, *removal.time) : 0;
      return cat(job_, ' ', ofSetbacks(), ".", fix(),
                 " It has left the queue: ", delay > 0 ? formatDuration(delay) + " later, " : "",
                 eviction::describeRemoval(story_.verdictOf(removal)), ".");
    }
    if (!repeatedFailures(story_).empty())
      return cat(ofRepeatedFailures(), " It has left the queue: ", eviction::describeRemoval(verdict()), ".");
    if (story_.isEviction(removal))
      return cat(job_, ' ', eviction::describeSetback(story_, removal), ".", fix(), earlierTrouble());
    const bool neverRan =
        history_.runs.empty() && (history_.submission() != nullptr || history_.ad != nullptr);
    return cat(job_, " left the queue", neverRan ? " before it ever ran," : "", " because ",
               eviction::describeRemoval(verdict()), ".", fix(),
               history_.submission() == nullptr && history_.ad == nullptr
                   ? " These files begin after it was submitted; `condor_history -long " +
                         history_.job.text() + "` has what went before."
                   : "");
  }

  std::string ofRepeatedFailures() const {
    const std::vector<std::size_t> failures = repeatedFailures(story_);
    const Run& run = history_.runs[failures.back()];
    return cat(job_, " failed ", timesInWords(failures.size()),
               ", and each time a policy put it back in the queue. The last time, its program ",
               eviction::describeExit(run), whereAndWhen(run), "; the reason should be in ",
               hold::describeErrorFile(history_.ad), ".");
  }

  std::string ofFailed() const {
    const Run& run = history_.runs.back();
    const bool wasKilled = story_.failedExit()->signal == 9 || story_.failedExit()->exitCode == 128 + 9;
    const history::ResourceUse::Amounts memory = history_.useOf(run).memory;
    const double limit = memory.allocated.value_or(memory.requested.value_or(0));
    const bool wasFull = wasKilled && limit > 0 && memory.used >= limit * 0.9;
    return cat(job_, " failed: its program ", eviction::describeExit(run), whereAndWhen(run),
               wasFull ? cat(", having used ", *memory.used, " MB of its ", limit,
                             " MB of memory; try a larger request_memory.")
                       : cat("; the reason should be in ", hold::describeErrorFile(history_.ad), "."),
               lookalikes(),
               main_ != nullptr ? cat(" Before that it ", ofSetbacks(), ".")
               : seenWhole()    ? " It was not evicted."
                                : "");
  }

  // An ad counts the evictions by their codes, and keeps no order.
  std::string ofCountedEvictions() const {
    std::map<std::string, std::size_t> counts;
    for (const std::size_t run : story_.evictions()) {
      const RunVerdict& one = story_.verdicts[run];
      ++counts[one.cause()              ? cat("because ", eviction::describe(*one.cause()))
               : one.mustBePreemption() ? "to make room for another job"
                                        : "for a cause that its ad does not settle"];
    }
    if (counts.size() == 1)
      return cat("was evicted ", timesInWords(story_.evictions().size()), ' ', counts.begin()->first);
    std::vector<std::string> parts;
    parts.reserve(counts.size());
    for (const auto& [cause, count] : counts) parts.push_back(cat(timesInWords(count), ' ', cause));
    return cat("was evicted ", timesInWords(story_.evictions().size()), ": ", listInWords(parts));
  }

  std::string ofSetbacks() const {
    const std::vector<std::size_t> evictions = story_.evictions();
    if (!story_.isEviction(*main_) || main_->held) return eviction::describeSetback(story_, *main_);
    if (history_.runs[*main_->run].onlyCounted) return ofCountedEvictions();
    if (evictions.size() == 1) return eviction::describeSetback(story_, *main_);
    const bool alike = std::ranges::all_of(evictions, [&](std::size_t run) {
      const RunVerdict& other = story_.verdicts[run];
      return verdict().cause() && other.possible == verdict().possible && other.knob == verdict().knob &&
             other.by == verdict().by;
    });
    return cat("was evicted ", timesInWords(evictions.size()), alike ? " in the same way" : "",
               ", the last time ", eviction::explainEviction(story_, *main_->run));
  }

  std::string sinceThen() const {
    const std::string again = history_.runs.size() > 1 ? " again" : "";
    switch (story_.state) {
      case JobState::Completed: return cat(" It ran", again, " and finished.");
      case JobState::Running:
        return cat(" It has started", again, history_.runs.back().machine().empty() ? "" : " on ",
                   history_.runs.back().machine(), ".");
      case JobState::Waiting:
        if (const std::string wait = describeOtherWait(story_); !wait.empty())
          return " It is waiting " + wait;
        return whyItWaits_.empty() ? " It went back to waiting for a slot."
                                   : " It is waiting for a slot again" + whyItWaits_;
      default: return {};
    }
  }

  // Said when the rest does not account for every run.
  std::string startsInAll() const {
    const std::size_t unclear = story_.runsThatEnded(Ending::Unclear).size();
    if (unclear == 0) return {};
    return cat(" It started ", timesInWords(story_.verdicts.size()),
               " in all, and only its event log would show how ", unclear, " of those runs ended.");
  }

  // Files that begin after the job did may have missed an eviction.
  bool seenWhole() const {
    return history_.submission() != nullptr ||
           (history_.ad != nullptr && history_.ad->integer("NumVacates").value_or(0) == 0 && !hadMoreSlots());
  }

  // A schedd that shuts down forgets to count the start of the run that it loses.
  bool hadMoreSlots() const {
    return history_.submission() == nullptr && history_.adInteger("JobRunCount") > std::ssize(history_.runs);
  }

  // What an owner may have taken for an eviction.
  std::string lookalikes() const {
    std::size_t retries = 0;
    std::size_t checkpoints = 0;
    for (std::size_t i = 0; i + 1 < story_.verdicts.size(); ++i) {
      if (story_.verdicts[i].ending == Ending::Requeued)
        ++(story_.verdicts[i].code == history::code::kCheckpointed ? checkpoints : retries);
    }
    const auto had = [this](EventType type) {
      return std::ranges::any_of(history_.runs, [type](const Run& run) { return run.has(type); });
    };
    std::string text;
    if (retries > 0)
      text += cat(" Before that it exited by itself ", timesInWords(retries),
                  " and a policy ran it again, which the log words as an eviction.");
    if (checkpoints > 0)
      text += cat(" Before that it saved a checkpoint and was moved to a new slot ",
                  timesInWords(checkpoints), ", which the log words as an eviction but loses no work.");
    if (had(EventType::Unsuspended)) text += " The machine suspended it for a time, which loses no work.";
    if (had(EventType::Reconnected)) text += " Contact with it was lost and regained while it kept running.";
    return text;
  }

  std::string ofWaiting() const {
    if (const std::string wait = describeOtherWait(story_); !wait.empty())
      return cat(job_, " is waiting ", wait);
    const std::int64_t tries = history_.adInteger("NumShadowStarts").value_or(0);
    if (tries > 1 && history_.ad->integer("NumJobStarts") == 0) {
      return cat(
          job_, " was given a slot ", timesInWords(static_cast<std::size_t>(tries)),
          " and never started; its event log (`log =` in its submit file) or the ShadowLog would say why.",
          whyItWaits_.empty() ? "" : " It is waiting for a slot again", whyItWaits_);
    }
    if (!whyItWaits_.empty()) return cat(job_, " is waiting for a slot", whyItWaits_);
    const std::string reason =
        history_.rejection != nullptr ? history_.rejection->reason : history_.adString("LastRejMatchReason");
    return cat(job_, " is waiting for a slot",
               reason.empty() ? "" : cat(", and the negotiator has passed it over (\"", trim(reason), "\")"),
               "; the pool's slots (`condor_status -long`) would show why. Give them with --slots and the "
               "queue with --jobs, or run `condor-policy why ",
               history_.job.text(), "` on the submit host.");
  }

  std::string ofLastRun() const {
    const Run& run = history_.runs.back();
    const RunVerdict& last = story_.verdicts.back();
    if (last.code == history::code::kCheckpointed)
      return cat("saved a checkpoint", whereAndWhen(run),
                 ", and went back to the queue to go on in another slot.");
    if (last.ending == Ending::Requeued)
      return cat(eviction::describeExit(run), whereAndWhen(run),
                 ", and a policy then put it back in the queue", hold::quoteReason(last.reason), ".");
    if (last.ending != Ending::None) return cat(eviction::describeExit(run), whereAndWhen(run), ".");
    return cat("is ", eviction::describeEnding(story_, story_.verdicts.size() - 1), whereAndWhen(run), ".");
  }

  std::string ofUntroubled() const {
    if (history_.runs.empty()) return ofWaiting();
    const std::size_t unclear = story_.runsThatEnded(Ending::Unclear).size();
    if (unclear > 0) {
      return cat(job_, " started ", timesInWords(story_.verdicts.size()),
                 ", and these files do not show how ",
                 story_.verdicts.size() == 1 ? "that run" : cat(unclear, " of those runs"),
                 " ended; its event log (`log =` in its submit file)",
                 history_.ad == nullptr ? cat(" or `condor_history -long ", history_.job.text(), "`") : "",
                 " would.");
    }
    const std::string lead =
        seenWhole()
            ? cat(job_, story_.state == JobState::Completed ? " finished and" : "", " was not evicted")
            : cat("These files show no eviction of job ", history_.job.text());
    return cat(lead, ": it ", ofLastRun(), lookalikes(),
               hadMoreSlots()
                   ? " It had had another slot before, and only its event log would show what happened there."
                   : "",
               whyItWaits_.empty() ? "" : " It is waiting for a slot", whyItWaits_);
  }

  const JobStory& story_;
  const history::JobHistory& history_;
  std::string whyItWaits_;
  const Setback* main_;
  std::string job_;
};

}  // namespace

const Setback* mainSetback(const JobStory& story) {
  const std::vector<Setback>& setbacks = story.setbacks;
  if (setbacks.empty()) return nullptr;
  if (story.state == JobState::Held) return lastThat(setbacks, &Setback::held);
  auto last = setbacks.rbegin();
  if (last->removed && (last->run || setbacks.size() == 1)) return &*last;
  if (last->removed) ++last;
  // A failure to start costs little and is tried again, and a hold that was asked for is over once it is
  // released.
  const auto matters = [&](const Setback& one) {
    if (history::isPartOfSubmitting(story.verdictOf(one).code)) return !one.release;
    return one.held || (one.run && (story.isEviction(one) || !story.history.runs[*one.run].neverStarted));
  };
  const bool stillFails =
      story.state != JobState::Completed && story.state != JobState::Running && !last->held;
  const auto weighty = stillFails ? last : std::find_if(last, setbacks.rend(), matters);
  if (weighty != setbacks.rend()) return &*weighty;
  return !last->held ? &*last : setbacks.back().removed ? &setbacks.back() : nullptr;
}

std::string describeOtherWait(const JobStory& story) {
  if (story.history.staging) {
    const std::string_view machine = history::aliasOf(story.history.staging->address);
    return cat("to start in a slot that it has been given", machine.empty() ? "" : " on ", machine,
               ": the transfer of its input began at ", story.history.staging->line.time.text(), ".");
  }
  const std::int64_t universe = story.history.adInteger("JobUniverse").value_or(0);
  if (universe == facts::kSchedulerUniverse || universe == facts::kLocalUniverse) {
    return cat(
        "to start on the submit host itself, where it needs no slot: its own Requirements and that host's ",
        universe == facts::kLocalUniverse ? "START_LOCAL_UNIVERSE" : "START_SCHEDULER_UNIVERSE",
        " decide when.");
  }
  // With $$() in it, the negotiator chooses the resource.
  const std::string resource = story.history.adString("GridResource");
  if (universe != facts::kGridUniverse || resource.empty() || hasText(resource, "$$")) return {};
  return cat("for the grid resource \"", resource,
             "\", and not for a slot of this pool; that resource's own queue, or the submit host's "
             "GridmanagerLog, would say why.");
}

std::vector<std::size_t> repeatedFailures(const JobStory& story) {
  std::vector<std::size_t> runs = allThat(story.runsThatEnded(Ending::Requeued), [&](std::size_t run) {
    return story.verdicts[run].code != history::code::kCheckpointed &&
           std::ranges::any_of(story.history.runs[run].events, &history::JobEvent::hasFailed);
  });
  if (runs.size() < 2) runs.clear();
  return runs;
}

std::string summarise(const JobStory& story, const explanation::Explanation* waiting) {
  return SummaryWriter(story, waiting).write();
}

std::string nameJob(const history::JobHistory& history) {
  return cat(history.job.text(), history.node().empty() ? "" : cat(" (node ", history.node(), ")"));
}

std::string_view stateName(JobState state) {
  constexpr std::array kNames = {"waiting", "running", "held", "removed", "completed", "unknown"};
  return kNames.at(static_cast<std::size_t>(state));
}

}  // namespace condor_policy::why
