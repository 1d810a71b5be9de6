#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/negotiator/policy.h"
#include "engine/negotiator/priorities.h"
#include "engine/negotiator/slot_tests.h"

// The negotiator's choice of a slot for one job.
//
//   const Choice choice = chooseSlot(policy, job, slots, {{"alice@example.org", {.priority = 5000}}}, now);
//   if (choice.winner() && choice.winner()->kind == MatchKind::RankPreemption && !choice.uncertain) ...
namespace condor_policy::negotiator {

// The test that keeps a job from a slot, in the order in which they are applied.
enum class Stop : std::uint8_t {
  None,
  SlotConstraint,    // SlotTests::inPool
  RolledUp,          // standsAlone: see the children in the verdict of its partitionable slot
  OtherSchedd,       // a partitionable slot that is claimed as a whole, and not for this job's schedd
  Consumption,       // the slot has less than its consumption policy would give the job
  JobRequirements,   // jobAccepts
  SlotRequirements,  // slotAccepts
  Taken,             // matched earlier in this cycle
  PreemptionOff,     // preemptible
  Retirement,        // retired
  Rival,             // rival: the holder is the same submitter or, before 8.7.9, has no worse a priority
  PreemptionRequirements,  // preemptionRequirements
  LowerRank,               // rankAllows: Rank is below CurrentRank, or undefined
  Share,                   // the submitter's share or its group's quota has no room for the slot
  ConcurrencyLimit,
};

// "job-requirements", "lower-rank" and so on, for JSON.
std::string_view stopName(Stop stop);

struct SortKeys {
  // By Key, after rounding. One that is undefined or Unknown has its NamedKey's fallback.
  std::array<double, kKeyCount> values = {};
  std::array<bool, kKeyCount> unknown = {};
};

// The first key on which two slots differ or that is Unknown for either; nothing if they tie.
std::optional<Key> decidingKey(const SortKeys& a, const SortKeys& b);

// What became of a dynamic slot when ALLOW_PSLOT_PREEMPTION tried to make room on its parent.
enum class ChildFate : std::uint8_t {
  EvictedByRank,
  EvictedByPriority,
  NotNeeded,               // the job fits without it
  Retiring,                // it has retirement time left, or is being evicted already
  Spent,                   // offered for an earlier request of this cycle, whether or not that took it
  RankedHigher,            // the slot prefers its job
  Rival,                   // as Stop::Rival
  PreemptionRequirements,  // they are not true, or empty
  Share,                   // only a rank preemption is open to a submitter that is over its share
  NoAd,                    // priority preemption needs the dynamic slot's own ad
  CannotTell,
};

struct ChildVerdict {
  std::string name;
  double currentRank = 0;
  // If the parent's verdict is a stop, evicting all the Evicted ones would not have made enough room.
  ChildFate fate = ChildFate::NotNeeded;
  // What PREEMPTION_REQUIREMENTS sees; empty if the slots hold no ad of that name.
  classad::Ad ad;
};

struct SlotVerdict {
  std::string name;
  Stop stop = Stop::None;
  // The test at `stop` was Unknown and no other rules the slot out. It is then left out of the ranking.
  bool cannotTell = false;

  // These hold if the slot passed the preemption tests: with no stop, Share or ConcurrencyLimit.
  MatchKind kind = MatchKind::Idle;
  // The slots whose jobs would go: itself, or the dynamic slots that are merged.
  std::vector<std::string> victims;
  // Only with no stop.
  SortKeys keys;

  // The very ads on which it was judged, with all that the negotiator added. A merged slot has its victims'
  // resources and a made-up RemoteUser. At a stop by Requirements under a consumption policy, the job's
  // requests are the policy's.
  classad::Ad slot;
  classad::Ad job;
  // If merging was tried: every dynamic slot, by rising CurrentRank.
  std::vector<ChildVerdict> children;

  bool matches() const { return stop == Stop::None; }
};

struct Choice {
  // One for each slot, in the order given.
  std::vector<SlotVerdict> verdicts;
  // The indexes of those that match, best first. Of equal slots the first given comes first.
  std::vector<std::size_t> ranking;
  // The others that equal the winner on every key. A real negotiator may pick any of them.
  std::vector<std::size_t> tiedWith;
  // The winner merges dynamic slots, and others of equal rank might be evicted in place of its victims.
  bool victimsTie = false;
  // An Unknown might change the winner, or whether there is one: a verdict that cannot be told, a key, or one
  // of Policy::unknownKnobs. No finding may rest on such a choice.
  bool uncertain = false;

  const SlotVerdict* winner() const { return ranking.empty() ? nullptr : &verdicts[ranking.front()]; }
};

// As at the start of a cycle, for a submitter that is within its share. Usage, and so concurrency limits, are
// those of the given slots. The job's submitter is submitterOf(job); see ads.h.
Choice chooseSlot(const Policy& policy, const classad::Ad& job, const std::vector<classad::Ad>& slots,
                  const Priorities& priorities = {}, std::optional<std::int64_t> now = {});

}  // namespace condor_policy::negotiator
