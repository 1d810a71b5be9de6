#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/history/records.h"
#include "engine/source/condor_version.h"

// A job's time on one slot, with what each log says of it. All pointers are into the Logs.
namespace condor_policy::history {

// Hosts' clocks may differ by this much, beyond a whole number of quarter hours for their zones.
inline constexpr std::int64_t kClockSkew = 90;

// Whether two readings of one moment can be this far apart.
bool isZoneAndSkew(std::int64_t seconds);
// The whole quarter hours in such a difference.
std::int64_t zonePart(std::int64_t seconds);

// A daemon's view of a run.
struct View {
  const RunSighting* sighting = nullptr;
  // Added to the daemon's times, it gives the run's.
  std::int64_t offset = 0;

  explicit operator bool() const { return sighting != nullptr; }
  const RunSighting* operator->() const { return sighting; }
  const Sign* find(SignKind kind) const { return sighting ? sighting->find(kind) : nullptr; }
  bool has(SignKind kind) const { return find(kind) != nullptr; }
};

struct Run {
  // Either may be missing from the logs.
  std::optional<LogTime> start;
  std::optional<LogTime> end;
  // When its input began to be sent, which is when the daemons see it start.
  std::optional<LogTime> staged;
  // A later run shows that it ended, though `end` may not be known.
  bool superseded = false;
  // The job's event log tells how it ended.
  bool endIsLogged = false;
  // It ended before the job's program began.
  bool neverStarted = false;
  // It is known only from a count in the job's ad, so its place among its like is made up.
  bool onlyCounted = false;

  std::string slot;
  std::string address;
  std::optional<int> starterPid;
  ResourceUse use;
  Pilot pilot;
  // That of its machine, if known.
  std::optional<CondorVersion> release;
  // The ad that was written during or just after it, if any.
  const JobAd* ad = nullptr;
  // When output or a checkpoint arrived.
  std::vector<LogTime> outputs;
  std::optional<LogTime> lastCheckpoint;
  // Its part of the time that the job's ad says was not committed, where the logs do not give its own.
  std::optional<std::int64_t> unsavedShare;
  std::vector<JobEvent> events;
  View startd;
  View shadow;
  View schedd;

  // The last of its type.
  const JobEvent* find(EventType type) const;
  bool has(EventType type) const { return find(type) != nullptr; }
  View& viewOf(LogAuthor witness);
  bool isOnAPilot() const;
  // The name, else the IP address, else "".
  std::string machine() const;
  std::optional<std::int64_t> seconds() const;
  // The time since its start or its last checkpoint: what is lost if it did not finish.
  std::optional<std::int64_t> unsavedSeconds() const;
  // When the daemons saw it start.
  std::optional<LogTime> began() const { return staged ? staged : start; }
  // The end, else the start.
  std::optional<LogTime> lastTime() const { return end ? end : start; }
  // Fills in what is still missing.
  void learnPlace(const std::string& slotName, const std::string& slotAddress);
};

// One job. A reinstalled or second submit host uses the same ids again.
struct JobHistory {
  JobKey job;
  std::vector<Run> runs;
  // What happened outside the runs, in order: submission, failures to start, holds, releases, removal.
  std::vector<JobEvent> between;
  // The log ends with the start of a transfer of input, so the job has a slot though no run has begun.
  std::optional<JobEvent> staging;
  const JobAd* ad = nullptr;
  const Rejection* rejection = nullptr;
  bool hasEventLog = false;
  // That of the submit host, if known.
  std::optional<CondorVersion> release;

  // What its ad says. A job without one has no attributes.
  bool adHas(std::string_view name) const { return ad != nullptr && ad->has(name); }
  std::optional<std::int64_t> adInteger(std::string_view name) const {
    return ad != nullptr ? ad->integer(name) : std::nullopt;
  }
  std::string adString(std::string_view name) const { return ad != nullptr ? ad->string(name) : ""; }

  const JobEvent* submission() const;
  // "alice@example.org", "alice" or "".
  std::string owner() const;
  // Visits the events between the runs, and the runs by their index, as they happened.
  void inOrder(const std::function<void(const JobEvent&)>& onEvent,
               const std::function<void(std::size_t)>& onRun) const;
  // Its name, else its address, else "".
  std::string submitHost() const;
  // Its name in a DAG, or "".
  std::string node() const;
  // Of the last thing that is known to have happened.
  std::optional<LogTime> lastTime() const;
  // What the job's log adds to this machine's clock, as far as the job's ad shows.
  std::int64_t zone() const;
  // A time in one of the job's ads, by the clock of its log.
  std::optional<LogTime> timeIn(const JobAd& one, std::string_view name) const;
  // What the logs give for the run, and for the rest what the job's ad does.
  ResourceUse useOf(const Run& run) const;
};

}  // namespace condor_policy::history
