#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/history/run.h"
#include "engine/pool/pool.h"
#include "explain/eviction/cause.h"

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

// A log line, and what it shows.
struct Evidence {
  history::Line line;
  std::string meaning = {};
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
};

// A command that fetches what would settle an open question.
struct Fetch {
  std::string command;
  std::string purpose;
  // The argument that gives its result to `why`.
  std::string argument;
};

// How one run ended.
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

  std::vector<Evidence> evidence;
  std::vector<CitedSetting> settings;
  // Sentences on what was ruled out, and on what the evidence cannot tell.
  std::vector<std::string> remarks;
  std::vector<Fetch> fetches;

  std::optional<StopCause> cause() const {
    return possible.size() == 1 ? std::optional(possible.front()) : std::nullopt;
  }
  bool may(StopCause cause) const { return includes(possible, cause); }
  bool mayBePreemption() const {
    return may(StopCause::RankPreemption) || may(StopCause::PriorityPreemption);
  }
};

struct JobStory {
  JobHistory history;
  // One for each run.
  std::vector<RunVerdict> verdicts;
  // How many earlier jobs in the logs had the same id.
  std::size_t namesakes = 0;

  // Indexes of runs.
  std::vector<std::size_t> evictions() const;
  // The run's time, if it was evicted and kept no checkpoint.
  std::int64_t secondsLost(std::size_t run) const;
  std::int64_t secondsLost() const;
  double coreHoursLost(std::size_t run) const;
};

struct LogInquiry {
  const history::Logs& logs;
  // It may have no hosts.
  const pool::Pool& pool;
  // Ads from before the negotiation cycle, if any were given.
  std::vector<classad::Ad> slots = {};
  std::vector<classad::Ad> jobs = {};
};

// The latest job that had the id.
JobStory tellStory(const LogInquiry& inquiry, history::JobKey job);
// Each job that had it.
std::vector<JobStory> tellStories(const LogInquiry& inquiry, history::JobKey job);

}  // namespace condor_policy::eviction
