// What a change of configuration or of release does, as data.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/config/left_out.h"
#include "engine/pool/pool.h"
#include "engine/prove/equivalence.h"
#include "engine/source/collections.h"
#include "engine/source/diagnostic.h"
#include "explain/diff/upgrade.h"

namespace condor_policy::replay {
struct Hindsight;
}

namespace condor_policy::diff {

// One host in both pools. One side is null for a host that was added or removed.
struct HostPair {
  const pool::Host* before = nullptr;
  const pool::Host* after = nullptr;

  bool hasBoth() const { return before != nullptr && after != nullptr; }
  const std::string& name() const { return (after != nullptr ? after : before)->name(); }
};

struct KnobValue {
  // Nothing if it is not set. See openText().
  std::optional<std::string> text;
  // As Knob::origin(), on the first host.
  std::string origin;
  Span span;
  bool isBuiltIn = false;
  // The template variables through which it differs: "pool_writers at group_vars/all.yml:1".
  std::vector<std::string> variables = {};
};

// A knob whose effective value differs, in the same way on each of these hosts.
struct ValueChange {
  std::string knob;
  std::vector<std::string> hosts;
  // The subsystems that see it so; empty if all of the host's do.
  std::vector<std::string> daemons;
  KnobValue before;
  KnobValue after;
  // If its own line is unchanged: the macro or slot attribute through which the change reaches it.
  std::string through = {};
  // For a policy expression, and for any value that only looks different.
  std::optional<prove::Equivalence> behaviour = {};
  // The slots advertise it, so it changes their ads.
  bool isInSlotAds = false;
  // Its hosts are added or removed, so it has a value on one side only.
  bool isOfLoneHost = false;
  // condor_reconfig leaves the old value in force.
  bool needsRestart = false;
  // If not empty, the knob only may have changed, and this is why. The values are then those of single lines.
  std::string doubt = {};

  bool behavesTheSame() const { return behaviour && behaviour->isSame(); }
  // Whether it is on a host that both pools have.
  bool isOn(const HostPair& pair) const { return pair.hasBoth() && hasItem(hosts, pair.name()); }
  // No file sets it, and it is no policy.
  bool isOnlyDefault() const { return before.isBuiltIn && after.isBuiltIn && !behaviour; }
  // A default that is built from a knob that has changed, as LOG is from LOCAL_DIR.
  bool onlyFollows() const { return isOnlyDefault() && !through.empty(); }
};

struct LayoutChange {
  std::string host;
  // "32 static slots of 1 core and 4096 MiB"
  std::string before;
  std::string after;
  // "a machine of 32 cores and 128 GiB", if either rests on a size that nobody stated.
  std::string assumedMachine = {};
};

// A lint finding that only one of the pools has.
struct ListedFinding {
  std::string rule;
  Diagnostic diagnostic;
  std::vector<std::string> hosts;
  std::vector<std::string> evidence;
  // Empty if there is none.
  std::string fix;
};

struct PromiseChange {
  std::string name;
  // "holds", "fails" or "unknown"; nothing where the promise is not made.
  std::optional<std::string> before;
  std::optional<std::string> after;
};

enum class FateKind : std::uint8_t { Waits, Starts, KeepsRunning, IsEvicted };

// What one cycle does with a job.
struct Fate {
  FateKind kind = FateKind::Waits;
  // Where it starts, or is evicted from.
  std::string machine = {};
  // It starts only by evicting.
  bool evicts = false;

  friend bool operator==(const Fate&, const Fate&) = default;
};

struct ChangedJob {
  // Its id, or for a running job that the slot does not name, the slot.
  std::string job;
  std::string submitter;
  Fate before;
  Fate after;
};

// One negotiation cycle on today's jobs and slots, under each configuration.
struct Replay {
  std::size_t waiting = 0;
  std::size_t startsBefore = 0;
  std::size_t startsAfter = 0;
  std::size_t evictionsBefore = 0;
  std::size_t evictionsAfter = 0;
  std::vector<ChangedJob> placedDifferently = {};
  std::vector<ChangedJob> evictedDifferently = {};
  std::vector<std::string> assumptions = {};
};

struct Difference {
  CondorVersion versionBefore;
  CondorVersion versionAfter;
  std::vector<HostPair> hosts;
  // Changes of behaviour first.
  std::vector<ValueChange> values;
  std::vector<LayoutChange> layouts;
  // The files of either side that were not read, and so may hide a change.
  config::LeftOut leftOut = {};
  std::vector<ListedFinding> findingsGained = {};
  std::vector<ListedFinding> findingsLost = {};
  // Those whose verdict differs, and how many keep theirs.
  std::vector<PromiseChange> promises = {};
  std::size_t promisesUnchanged = 0;
  std::optional<Replay> replay = {};
  // The jobs of a history under each configuration.
  std::shared_ptr<const replay::Hindsight> history = {};
  Upgrade upgrade = {};
};

// All but the findings and the replays.
Difference compare(const pool::Pool& before, const pool::Pool& after);

}  // namespace condor_policy::diff
