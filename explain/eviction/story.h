#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/history/run.h"
#include "engine/pool/pool.h"
#include "engine/source/collections.h"
#include "explain/eviction/cause.h"
#include "explain/hold/diagnosis.h"

// What happened to a job and why, as data. It points into the Logs and the Pool that it was made from.
namespace condor_policy::eviction {

enum class Ending : std::uint8_t {
  None,  // it was running when the logs end
  Evicted,
  Exited,
  Requeued,  // it exited, and a policy ran it again or held it
  Failed,    // HTCondor could not go on with it, as when its output cannot be sent
  Unclear,   // the logs do not tell an eviction from an exit
};

// For a run on a glidein that may have ended with it.
enum class PilotEnd : std::uint8_t { None, Unknown, OnTime, Early };

// As far as the files go.
enum class JobState : std::uint8_t { Waiting, Running, Held, Removed, Completed, Unknown };

// A log line, and what it shows.
struct Evidence {
  history::Line line;
  std::string meaning;
};

// A setting that had a part in an eviction.
struct CitedSetting {
  std::string knob;
  // Empty for a command of the submit file.
  std::string host;
  std::string value;
  std::string origin;
  // What the administrator wrote for the clause, or else for the whole value. Nowhere for a default.
  Span span = {};
  // The part that was true, if that is known.
  std::string clause = {};
  // What it did, a sentence each.
  std::vector<std::string> remarks = {};

  bool isWritten() const { return span && !span.isBuiltIn(); }
  std::string place() const { return isWritten() ? span.place() : origin; }
};

// A command that fetches what would settle an open question.
struct Fetch {
  std::string command;
  std::string purpose;
  // The argument that gives its result to `why`.
  std::string argument;
};

// How one run ended, or why a job that was not running was held or removed.
struct RunVerdict {
  Ending ending = Ending::None;
  // For an eviction, at least one. The cause is settled if there is only one.
  Causes possible;
  // The configuration, as it is now, ruled out the others.
  bool byElimination = false;
  // The submitter who took the slot, or the user that a hold or a removal names.
  std::string by;
  std::optional<history::JobKey> byJob;
  std::string knob;
  // HTCondor's own words and numbers.
  std::string reason;
  int code = 0;
  int subcode = 0;
  // The negotiator's match that took the slot.
  const history::LoggedMatch* match = nullptr;
  // What the machine's RANK gave the evicted job.
  std::optional<double> ownRank;
  // For a drain: the reason that was given, and whether condor_defrag asked for it.
  std::string drainReason;
  bool byDefrag = false;
  PilotEnd pilotEnd = PilotEnd::None;
  std::int64_t pilotSecondsLeft = 0;
  // For a hold, a failure, a limit or a rule.
  std::optional<hold::Diagnosis> diagnosis;

  std::vector<Evidence> evidence;
  std::vector<CitedSetting> settings;
  // Sentences on what was ruled out, and on what the evidence cannot tell.
  std::vector<std::string> remarks;
  std::vector<Fetch> fetches;

  std::optional<StopCause> cause() const {
    return possible.size() == 1 ? std::optional(possible.front()) : std::nullopt;
  }
  bool may(StopCause cause) const { return hasItem(possible, cause); }
  bool mayBePreemption() const { return std::ranges::any_of(possible, isPreemption); }
  bool mustBePreemption() const { return std::ranges::all_of(possible, isPreemption); }
  bool isByPolicy() const { return cause() == StopCause::JobPolicy || cause() == StopCause::SystemPolicy; }
  // What the negotiator logged of the match, or null.
  const history::PreemptionFigures* contest() const {
    return match != nullptr && match->contest ? &*match->contest : nullptr;
  }
  bool tookMergedSlots() const { return match != nullptr && match->merged; }
  void quote(const history::Line& line, std::string_view meaning = {}) {
    evidence.push_back({line, std::string(meaning)});
  }
};

// One thing that went wrong: an eviction, a failure, a hold or a removal, or several of these in one act.
struct Setback {
  // The run that it ended. If there is none, it has a verdict of its own.
  std::optional<std::size_t> run;
  RunVerdict own;
  std::optional<history::LogTime> time;
  std::string machine;
  bool held = false;
  bool removed = false;
  std::optional<JobEvent> release;
};

// The work that a run lost.
struct LostWork {
  std::int64_t seconds = 0;
  double coreHours = 0;
  double gpuHours = 0;
  // If not, the files do not say how long the run was, and the others are 0.
  bool isKnown = true;
};

struct JobStory {
  JobHistory history;
  // One for each run.
  std::vector<RunVerdict> verdicts;
  // Oldest first.
  std::vector<Setback> setbacks;
  JobState state = JobState::Unknown;
  // The submit host of each other job in the logs that had the same id.
  std::vector<std::string> namesakes;

  // Indexes of runs.
  std::vector<std::size_t> runsThatEnded(Ending ending) const;
  std::vector<std::size_t> evictions() const { return runsThatEnded(Ending::Evicted); }
  const RunVerdict& verdictOf(const Setback& setback) const {
    return setback.run ? verdicts[*setback.run] : setback.own;
  }
  bool isEviction(const Setback& setback) const {
    return setback.run && verdictOf(setback).ending == Ending::Evicted;
  }
  // The event of its last exit, if that ended it with a signal or a code other than 0.
  const JobEvent* failedExit() const;
  // The time since the run's start or its last checkpoint, unless the program ended it or it still runs.
  LostWork lostIn(std::size_t run) const;
  std::int64_t secondsLost() const;
};

struct LogInquiry {
  const history::Logs& logs;
  // It may have no hosts.
  const pool::Pool& pool;
  // Ads from before the negotiation cycle or from now, if there are any.
  std::vector<classad::Ad> slots = {};
  std::vector<classad::Ad> jobs = {};
  // For the jobs whose ads do not say.
  std::optional<CondorVersion> release = {};
  // Each host is one machine that was asked for its configuration, and stands for no other.
  bool hostsAreMachines = false;
};

// The latest job that had the id; if one is named, the latest of that submit host. Nothing if that host had
// none.
std::optional<JobStory> tellStory(const LogInquiry& inquiry, history::JobKey job,
                                  std::string_view submitHost = {});
// Each job that had it, with the same choice of submit host.
std::vector<JobStory> tellStories(const LogInquiry& inquiry, history::JobKey job,
                                  std::string_view submitHost);

}  // namespace condor_policy::eviction
