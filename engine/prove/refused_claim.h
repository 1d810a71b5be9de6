// An example of a job that the negotiator matches with an idle slot, and that the startd then refuses.
#pragma once

#include <optional>
#include <string>

#include "engine/prove/proof.h"
#include "engine/prove/sample_slot.h"

namespace condor_policy::prove {

struct RefusedClaim {
  // `a job with Lab = "optics"`
  std::string job;
  // Otherwise it is the claimed slot that refuses.
  bool onDynamicSlot = false;
  // The term of START that is not true there.
  StoryEvent event;
};

// For a vanilla job of an ordinary size. The startd's state machine has confirmed it.
std::optional<RefusedClaim> findRefusedClaim(const SampleSlot& sample);

}  // namespace condor_policy::prove
