#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/history/records.h"

// A job's time on one slot, with what each log says of it. All pointers are into the Logs.
namespace condor_policy::eviction {

// Hosts' clocks may differ by this much, beyond a whole number of quarter hours for their zones.
inline constexpr std::int64_t kClockSkew = 90;

// Whether two readings of one moment can be this far apart.
bool isZoneAndSkew(std::int64_t seconds);
// The whole quarter hours in such a difference.
std::int64_t zonePart(std::int64_t seconds);

// A daemon's view of a run.
struct View {
  const history::Sighting* sighting = nullptr;
  // Added to the daemon's times, it gives the run's.
  std::int64_t offset = 0;

  explicit operator bool() const { return sighting != nullptr; }
  const history::Sighting* operator->() const { return sighting; }
  const history::Sign* find(history::SignKind kind) const {
    return sighting ? sighting->find(kind) : nullptr;
  }
};

struct Run {
  // Either may be missing from the logs.
  std::optional<history::LogTime> start;
  std::optional<history::LogTime> end;
  // When its input began to be sent, which is when the daemons see it start.
  std::optional<history::LogTime> staged;
  // A later run shows that it ended, though `end` may not be known.
  bool superseded = false;
  // The job's event log tells how it ended.
  bool endIsLogged = false;

  std::string slot;
  std::string address;
  std::optional<int> starterPid;
  std::optional<double> cpus;
  std::vector<history::Event> events;
  View startd;
  View shadow;
  View schedd;

  // The last of its type.
  const history::Event* find(history::EventType type) const;
  View& viewOf(history::Witness witness);
  // The name, else the IP address, else "".
  std::string machine() const;
  std::optional<std::int64_t> seconds() const;
  // The end, else the start.
  std::optional<history::LogTime> lastTime() const { return end ? end : start; }
  // Fills in what is still missing.
  void learnPlace(const std::string& slotName, const std::string& slotAddress);
};

// One job. A reinstalled or second submit machine uses the same ids again.
struct History {
  history::JobId job;
  std::vector<Run> runs;
  // What happened outside the runs, in order: submission, failures to start, holds, releases, removal.
  std::vector<history::Event> between;
  const history::JobAd* ad = nullptr;
  const history::Rejection* rejection = nullptr;
  bool hasEventLog = false;

  const history::Event* submission() const;
  // "alice@example.org", "alice" or "".
  std::string owner() const;
};

}  // namespace condor_policy::eviction
