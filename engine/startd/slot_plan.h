// How a startd would divide its machine into slots, and what is wrong with the division.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source/collections.h"
#include "engine/source/condor_version.h"
#include "engine/source/diagnostic.h"
#include "engine/startd/hardware.h"

namespace condor_policy::pool {
class Daemon;
class Knob;
}  // namespace condor_policy::pool

namespace condor_policy::startd {

// The places of the standard resources in SlotPlan::resources. Custom ones follow, in order of name.
inline constexpr std::size_t kCpus = 0;
inline constexpr std::size_t kMemory = 1;  // MiB
inline constexpr std::size_t kDisk = 2;    // KiB
inline constexpr std::size_t kSwap = 3;    // KiB
inline constexpr std::size_t kFirstCustomResource = 4;

inline constexpr std::int64_t kAssumedDiskKiB = std::int64_t{1} << 30;
inline constexpr int kMaxSlotsPerMachine = 20'000;

// All that the machine has of one resource.
struct MachineResource {
  // "Cpus", "Memory", "Disk", "Swap", "GPUs" or the site's own.
  std::string name;
  double total = 0;
  // Neither the config nor the Hardware says.
  bool assumed = true;
  // The knob that says, if the administrator set one: NUM_CPUS, MEMORY, MACHINE_RESOURCE_GPUs.
  std::string knob = {};
  Span span = {};
  // The names of the devices, if they have any.
  std::vector<std::string> ids = {};
};

enum class ShareKind : std::uint8_t { Automatic, Fraction, Amount };

// What one slot asks for, of one resource.
struct Share {
  ShareKind kind = ShareKind::Automatic;
  // A fraction of 1, or an amount in the resource's unit.
  double value = 0;
  // The item of SLOT_TYPE_n that says so, if any.
  Span span = {};
};

struct SlotType {
  // 0 is the type that HTCondor makes when no other has a count.
  int id = 0;
  int count = 0;
  bool partitionable = false;
  bool backfill = false;
  // "minimal" allows less than a core.
  bool fractionalCpus = false;
  // SLOT_TYPE_n is refused, so there is no such slot.
  bool refused = false;
  // One for each of SlotPlan::resources.
  std::vector<Share> shares = {};
  // The values of its count and of its _PARTITIONABLE, where the administrator wrote them.
  Span countSpan = {};
  Span partitionableSpan = {};
};

struct PlannedSlot {
  // SlotID and SlotTypeID.
  int id = 1;
  int type = 0;
  bool partitionable = false;
  // One for each of SlotPlan::resources.
  std::vector<double> amounts = {};
  // It did not fit, and is advertised with no cores and no memory.
  bool broken = false;
};

enum class PlanProblemKind : std::uint8_t {
  CountIgnored,      // NUM_SLOTS differs from the total of NUM_SLOTS_TYPE_n.
  TypeWithoutCount,  // SLOT_TYPE_n, or its _PARTITIONABLE, has no NUM_SLOTS_TYPE_n.
  Overcommitted,     // The slots ask for more of a resource than there is.
  BadType,           // SLOT_TYPE_n is refused.
  MisreadType,       // Two items of SLOT_TYPE_n with no comma between them are read as one.
};

// None rests on an unknown value.
struct PlanProblem {
  PlanProblemKind kind = PlanProblemKind::BadType;
  // The knob at fault, and the guilty part of the administrator's line.
  std::string knob;
  Span span;
  // The fault, what this version of the startd does about it, and the remedy. Each reads as a diagnostic.
  std::string message;
  std::string consequence = {};
  std::string remedy = {};
  std::vector<Note> related = {};
  // What to write in place of `span`, when the intent is plain.
  std::optional<std::string> replacement = {};
  // An assumed size took part, so a machine of another size may do.
  bool needsAssumedSize = false;
  // Of Overcommitted, the index of the resource; of BadType, the name of one that the machine lacks.
  std::size_t resource = kCpus;
  std::string undeclared = {};
  // The knobs whose values it follows from.
  std::vector<const pool::Knob*> restsOn = {};
};

struct SlotPlan {
  Hardware hardware;
  std::vector<MachineResource> resources;
  // Those with a count.
  std::vector<SlotType> types;
  // None if the startd exits or hangs. If the plan is not known(), a guess that leaves out the unknown knobs.
  std::vector<PlannedSlot> slots;
  std::vector<PlanProblem> problems;
  // The knobs that shape the layout and whose values cannot be known. An unknown size is only assumed.
  std::vector<std::string> unknownKnobs;
  // No slot type has a count and NUM_SLOTS is unset: one partitionable slot from 23.0, else one per core.
  bool defaultLayout = false;
  // For a report: "the machine is taken to have 32 cores", or that NUM_CPUS overrides the Hardware.
  std::vector<std::string> assumptions;

  bool known() const { return unknownKnobs.empty(); }
  // These go by `types`, so they hold even when the slots do not fit.
  bool hasPartitionable() const { return hasItem(types, true, &SlotType::partitionable); }
  bool hasStatic() const { return hasItem(types, false, &SlotType::partitionable); }
  const SlotType* findType(int id) const { return firstWith(types, &SlotType::id, id); }
  const MachineResource* findResource(std::string_view name) const;
};

// What `hardware` leaves out comes from the host's layout. For `$(DETECTED_CPUS)` and `$(DETECTED_MEMORY)` to
// agree with `hardware`, the daemon's config must have been read for a machine of that size.
SlotPlan planSlots(const pool::Daemon& startd, const Hardware& hardware = {});

}  // namespace condor_policy::startd
