// The slots that a config makes, on a machine of any size that the config allows.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/pool/host.h"
#include "engine/startd/slot_config.h"

namespace condor_policy::prove {

// Nothing where the config leaves it to the hardware.
struct SlotResource {
  std::string name;
  std::optional<double> amount;
  std::optional<double> machineTotal;
  // The line that sets the amount, and its knob.
  Span span = {};
  std::string knob = {};
};

// Slots that differ only in their SlotID.
struct SlotKind {
  const pool::Daemon* startd = nullptr;
  // The startd's own, and any others that have the same slots.
  std::vector<std::string> hosts;

  int type = 0;
  std::vector<int> ids;
  // A larger machine has more of them.
  bool idsAreOpen = false;
  bool partitionable = false;
  bool backfill = false;
  bool isWholeMachine = false;
  bool hasConsumptionPolicy = false;
  bool runsCron = false;
  std::vector<SlotResource> resources;

  // What the config decides, as the startd sees it.
  classad::Ad attributes;
  std::vector<startd::SlotAttribute> configured;
  // Those that a claimed slot copies from its job.
  std::vector<std::string> jobAttributes;

  // Null if no knob is behind the attribute.
  const pool::Knob* knobOf(std::string_view attribute) const;
  // Equal for the kinds of two hosts that behave alike.
  std::string fingerprint() const;
};

struct SlotKinds {
  std::vector<SlotKind> kinds;
  // Why these may not be the host's real slots.
  std::vector<Note> doubts;
};

SlotKinds slotKindsOf(const pool::Daemon& startd);

}  // namespace condor_policy::prove
