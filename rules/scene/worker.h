// An execute host as the rules about behaviour see it: its kinds of slot, idle or running a job.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/negotiator/references.h"
#include "engine/negotiator/slot_tests.h"
#include "engine/solve/solve.h"
#include "engine/startd/claim.h"
#include "engine/startd/policy.h"
#include "engine/startd/slot_config.h"
#include "engine/startd/slot_plan.h"
#include "lint/rule.h"

namespace condor_policy::scene {

inline constexpr std::int64_t kHour = 3600;
inline constexpr std::int64_t kVanillaUniverse = 5;
inline constexpr std::string_view kSchedulerPrefix = "DedicatedScheduler@";

// A slot with a job on it.
struct Occupied {
  classad::Ad slot;
  // Of a dynamic slot: what is left of the partitionable one.
  std::optional<classad::Ad> parent = {};
};

// The slots of one host that have the same size and the same policy. Ads are made only when asked for.
class SlotKind {
 public:
  SlotKind(const pool::Daemon& startd, const startd::SlotPlan& plan, const startd::PlannedSlot& slot);

  const pool::Daemon& startd() const { return *startd_; }
  const startd::SlotPlan& plan() const { return *plan_; }
  bool isPartitionable() const { return planned_.partitionable; }
  double amount(std::size_t resource) const { return planned_.amounts[resource]; }

  // The attributes that the config gives the slot, the unpublished policy included.
  const classad::Ad& configured() const { return configured_; }
  // The form of a knob that gives the slot an attribute: SLOT_TYPE_2_START for "START".
  const pool::Knob& knob(std::string_view attribute) const;
  // As knob(), but the _VANILLA form if that is set.
  const pool::Knob& vanillaKnob(std::string_view attribute) const;
  bool hasSamePolicy(const SlotKind& other) const;

  // Equal for kinds on different hosts that treat every job alike.
  std::string fingerprint() const;

  // Unclaimed, with its policy, on a quiet machine that is named after the host.
  const classad::Ad& idle() const;
  // The slot, or a part of it, after the job has run for `age` seconds. START is not asked.
  std::optional<Occupied> occupy(const classad::Ad& slot, const classad::Ad& job, std::int64_t age = 0) const;
  const startd::ClaimRules& claimRules() const;

  // A plain job that has just started, and its slot.
  const classad::Ad& plainJob() const;
  std::optional<classad::Ad> withPlainJob(std::int64_t age = 0) const;
  // What an eviction of that job would wait for.
  startd::EvictionTimes retirement() const;

  classad::Context context() const;
  solve::Options options() const;
  // Any job, and a slot of any size with this kind's policy, on a machine in any state.
  solve::Scene anySlot() const;
  // The same with the job running, and then with a vanilla job.
  solve::Scene anyBusySlot() const;
  solve::Scene anyVanillaJob() const;

 private:
  const pool::Daemon* startd_;
  const startd::SlotPlan* plan_;
  startd::PlannedSlot planned_;
  std::vector<startd::SlotAttribute> attributes_;
  classad::Ad configured_;
  mutable std::optional<classad::Ad> idle_;

  mutable std::optional<startd::ClaimRules> claimRules_;
};

class Worker {
 public:
  Worker(lint::Context& context, const pool::Daemon& startd);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  const std::vector<SlotKind>& kinds() const { return kinds_; }

 private:
  startd::SlotPlan plan_;
  std::vector<SlotKind> kinds_;
};

// At least one. If the slots do not fit the machine it is a stand-in, and its plan is not known().
const std::vector<SlotKind>& slotKinds(lint::Context& context, const pool::Daemon& startd);
// The first kind of partitionable slot that a negotiator certainly has in its pool, or null.
const SlotKind* findPartitionable(lint::Context& context, const pool::Daemon& negotiator);

// For a question about SlotKind::anySlot(): an example, on a slot of an everyday size if there is one.
std::optional<solve::Witness> findExample(const solve::Question& question);

// An hour or more, and more than the time to vacate, which is taken out of it.
bool isLongRetirement(const startd::EvictionTimes& times);
// Known not to be long.
bool isShortRetirement(const startd::EvictionTimes& times);

// What changes on a machine whatever its jobs do: the keyboard, the load and the clock.
const negotiator::NameSet& machineState();

// The truth of a policy knob that reads no attribute. Knob::boolean() would evaluate any other with no ads.
std::optional<bool> constantTruth(const pool::Knob& knob);

// Whether a macro's value is part of the knob's.
bool usesMacro(const pool::Knob& knob, std::string_view macro);

// Every name that these attributes of the ad may look up, in it or in the other ad.
negotiator::NameSet namesBehind(const classad::Ad& ad, const std::vector<std::string>& attributes);

// The same slot on another machine.
classad::Ad onMachine(const classad::Ad& slot, std::string_view machine);
// The slot with a START that takes any job.
classad::Ad openToAll(const classad::Ad& slot);
// A job that asks nothing of a slot but room.
classad::Ad wantingOnlyRoom(const classad::Ad& job);

}  // namespace condor_policy::scene
