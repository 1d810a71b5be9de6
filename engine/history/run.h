#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/history/records.h"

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
  const Sighting* sighting = nullptr;
  // Added to the daemon's times, it gives the run's.
  std::int64_t offset = 0;

  explicit operator bool() const { return sighting != nullptr; }
  const Sighting* operator->() const { return sighting; }
  const Sign* find(SignKind kind) const { return sighting ? sighting->find(kind) : nullptr; }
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

  std::string slot;
  std::string address;
  std::optional<int> starterPid;
  std::optional<double> cpus;
  std::vector<JobEvent> events;
  View startd;
  View shadow;
  View schedd;

  // The last of its type.
  const JobEvent* find(EventType type) const;
  View& viewOf(LogAuthor witness);
  // The name, else the IP address, else "".
  std::string machine() const;
  std::optional<std::int64_t> seconds() const;
  // The end, else the start.
  std::optional<LogTime> lastTime() const { return end ? end : start; }
  // Fills in what is still missing.
  void learnPlace(const std::string& slotName, const std::string& slotAddress);
};

// One job. A reinstalled or second submit machine uses the same ids again.
struct JobHistory {
  JobKey job;
  std::vector<Run> runs;
  // What happened outside the runs, in order: submission, failures to start, holds, releases, removal.
  std::vector<JobEvent> between;
  const JobAd* ad = nullptr;
  const Rejection* rejection = nullptr;
  bool hasEventLog = false;

  const JobEvent* submission() const;
  // "alice@example.org", "alice" or "".
  std::string owner() const;
};

}  // namespace condor_policy::history
