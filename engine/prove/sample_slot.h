// One slot of a kind on a machine of a definite size, idle or running a job: the stage for an example.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <memory>
#include "engine/negotiator/references.h"
#include "engine/negotiator/slot_tests.h"
#include "engine/prove/slot_kind.h"
#include "engine/solve/solve.h"
#include "engine/startd/claim.h"
#include "engine/startd/clock.h"
#include "engine/startd/policy.h"
#include "engine/startd/slot_config.h"
#include "engine/startd/slot_plan.h"

namespace condor_policy::prove {

inline constexpr std::int64_t kHour = 3600;
inline constexpr std::string_view kSchedulerPrefix = "DedicatedScheduler@";

// A slot with a job on it.
struct Occupied {
  classad::Ad slot;
  // Of a dynamic slot: what is left of the partitionable one.
  std::optional<classad::Ad> parent = {};
};

// It stands for the slots of its kind whose policy comes out the same. Ads are made only when asked for.
class SampleSlot {
 public:
  SampleSlot(std::shared_ptr<const SlotKind> kind, int id);

  const SlotKind& kind() const { return *kind_; }
  // The kind, narrowed to this slot and its machine.
  SlotKind asKind() const;

  const pool::Daemon& startd() const { return *kind_->startd; }
  const startd::SlotPlan& plan() const { return *kind_->plan; }
  bool isPartitionable() const { return planned_.partitionable; }
  double amount(std::size_t resource) const { return planned_.amounts[resource]; }

  // The attributes that the config gives the slot, the unpublished policy included.
  const classad::Ad& configured() const { return configured_; }
  // The form of a knob that gives the slot an attribute: SLOT_TYPE_2_START for "START".
  const pool::Knob& knob(std::string_view attribute) const;
  // As knob(), but the _VANILLA form if that is set.
  const pool::Knob& vanillaKnob(std::string_view attribute) const;
  NameSet namesBehind(const std::vector<std::string>& names) const { return kind_->namesBehind(names); }

  // Equal for kinds on different hosts that treat every job alike.
  std::string fingerprint() const;

  // Unclaimed, with its policy, on a quiet machine that is named after the host.
  const classad::Ad& idle() const;
  // The slot, or a part of it, after the job has run for `age` seconds. START is not asked.
  std::optional<Occupied> occupy(const classad::Ad& slot, const classad::Ad& job, std::int64_t age = 0,
                                 std::int64_t now = startd::kDefaultNow) const;
  const startd::ClaimRules& claimRules() const { return kind_->claimRules; }

  // A plain job that has just started, and its slot.
  const classad::Ad& plainJob() const;
  std::optional<classad::Ad> withPlainJob(std::int64_t age = 0) const;
  // What an eviction of that job would wait for.
  startd::EvictionTimes retirement() const;

  classad::Context context() const;
  solve::Options options() const;
  // Any job, and a slot of any size with this kind's policy, on a machine in any state.
  solve::PairedAds anySlot() const;
  // The same with the job running, and then with a vanilla job.
  solve::PairedAds anyBusySlot() const;
  solve::PairedAds anyVanillaJob() const;

 private:
  std::shared_ptr<const SlotKind> kind_;
  startd::PlannedSlot planned_;

  classad::Ad configured_;
  mutable std::optional<classad::Ad> idle_;
};

// Every slot of the host is like one of these.
std::vector<SampleSlot> sampleSlotsOf(const pool::Daemon& startd);

// For a question about SampleSlot::anySlot(): an example, on a slot of an everyday size if there is one.
std::optional<solve::Witness> findExample(const solve::Question& question);

// The witness without the choices of attributes that no knob reads, which only make an example fit together.
solve::Witness narrowedTo(solve::Witness witness, const NameSet& names);

// What changes on a machine whatever its jobs do: the keyboard, the load and the clock.
const NameSet& machineState();

// The same slot on another machine.
classad::Ad onMachine(const classad::Ad& slot, std::string_view machine);
// The slot with a START that takes any job.
classad::Ad openToAll(const classad::Ad& slot);
// A job that asks nothing of a slot but room.
classad::Ad wantingOnlyRoom(const classad::Ad& job);

}  // namespace condor_policy::prove
