// The negotiator's matches, as parts of a scenario. The tests are the matchmaker's own trees.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/prove/story.h"

namespace condor_policy::prove {

// How a running job's slot can be given away.
struct Way {
  negotiator::MatchKind kind;
  // ALLOW_PSLOT_PREEMPTION puts it back in its partitionable slot.
  bool merges = false;
};

// Those that the slot's form allows. The knobs that decide are consulted.
std::vector<Way> waysToPreempt(Inquiry& inquiry, const Negotiator& negotiator, const SlotKind& kind);

struct Preemption {
  const Negotiator* negotiator;
  Way way;
  Placement start;
  Placement running;
  AdId waiting;
  // The same job, as the negotiator has it.
  AdId request;
  // The slot whose Requirements the waiting job meets: the running job's, or else the merged one.
  AdId offered;
  std::optional<AdId> parent = {};
};

// A waiting job that meets the selector takes the running job's slot, which must be seen by that negotiator.
Preemption addPreemption(Scenario& scenario, const Negotiator& negotiator, Way way, Placement start,
                         Placement running, const Selector& waiting);

solve::Condition idleMatch(Scenario& scenario, const Negotiator& negotiator, AdId slot, AdId job);
// The same, and the startd then starts the job.
solve::Condition startsOn(Scenario& scenario, const Negotiator& negotiator, AdId slot, AdId job);

// States what the model takes for granted of a slot with a running job, as far as the policy may notice.
void assumeAboutBusySlots(Inquiry& inquiry);

// The histories that a running job may have: never suspended and, if the slot can do that, suspended.
std::vector<bool> suspensions(Inquiry& inquiry, const SlotKind& kind, const Selector& selector);
// A later moment of the run. If the phase says so, the slot has suspended the job before.
Placement addRunning(Scenario& scenario, Placement start, const Selector& selector, Phase phase,
                     std::optional<std::int64_t> within = {});

// Tells of the preemption, blames its knob, and replays it with the other slots competing.
bool tellPreemption(Story& story, const Preemption& preemption,
                    const std::vector<classad::Ad>& otherSlots = {});

}  // namespace condor_policy::prove
