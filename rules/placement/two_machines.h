// Where a plain job goes when two like machines have room for it.
#pragma once

#include "engine/negotiator/choice.h"
#include "rules/preemption/examples.h"

namespace condor_policy::rules {

struct TwoMachines {
  negotiator::SlotVerdict first;
  negotiator::SlotVerdict second;
  // The key that parts them, and whether it favours the first; no key if they tie.
  std::optional<negotiator::Key> decidingKey;
  bool firstWins = false;
};

// Both are partitionable slots of the kind, whose START and RANK are left out of it. Nothing if the
// negotiator would not offer both, or if the answer depends on an unknown.
std::optional<TwoMachines> compareMachines(const prove::Negotiator& manager, const prove::SampleSlot& kind,
                                           const classad::Ad& first, const classad::Ad& second);

}  // namespace condor_policy::rules
