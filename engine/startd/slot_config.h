// The attributes that a startd's config gives a slot, each with its knob. All of it works on recorded ads
// too.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/source/condor_version.h"

namespace condor_policy::pool {
class Daemon;
class Knob;
}  // namespace condor_policy::pool

namespace condor_policy::startd {

// From this release a machine with no slot types has one partitionable slot, not one slot for each core.
inline constexpr CondorVersion kPartitionableByDefault{23, 0};

// What picks the SLOT_TYPE_<type>_ and SLOT<id>_ forms of a knob. A dynamic slot has its parent's.
struct SlotIdentity {
  int type = 0;
  int id = 1;

  // From SlotTypeID and SlotID.
  static SlotIdentity of(const classad::Ad& slot);
  friend auto operator<=>(const SlotIdentity&, const SlotIdentity&) = default;
};

struct SlotAttribute {
  // As the startd spells it: "Start", "Rank", "PREEMPT", "IsOwner", "HasScratch".
  std::string name;
  // The knob's own tree, so the ranges of its nodes lead back to the administrator's text. It is Unknown if
  // the value is, or if it does not parse and would stop the startd.
  classad::Expr expr;
  // The form that won: SLOT_TYPE_2_START, SLOT1_HasScratch. It may be a built-in default.
  const pool::Knob* knob = nullptr;
  // The collector gets it. PREEMPT, WANT_SUSPEND and the like stay in the startd, unless STARTD_ATTRS has
  // them.
  bool published = true;
  // The list that names it, such as STARTD_ATTRS; null for what the startd reads unasked.
  const pool::Knob* listedIn = nullptr;
};

// Each name once. Consumption<Resource> is among them if the slot's type has a consumption policy.
std::vector<SlotAttribute> configuredAttributes(const pool::Daemon& startd, SlotIdentity slot);

// False if configuredAttributes() is sure to give the same for all ids of one type.
bool mayConfigureSingleSlots(const pool::Daemon& startd);

// The knob behind one attribute of a slot, or null if the startd works it out itself.
const pool::Knob* knobBehind(const pool::Daemon& startd, const classad::Ad& slot, std::string_view attribute);

// "slot3", or with the type's own prefix.
std::string slotNameOf(const pool::Daemon& startd, SlotIdentity slot);
// Its slots then take only the jobs that say that they need no network.
bool hasNoJobNetworking(const pool::Daemon& startd);
bool isPartitionableType(const pool::Daemon& startd, int type);
bool hasConsumptionPolicy(const pool::Daemon& startd, int type);

// SLOT_TYPE_<type>_<name> if that is set, even to nothing; otherwise <name>.
const pool::Knob& knobForType(const pool::Daemon& startd, int type, std::string_view name);

}  // namespace condor_policy::startd
