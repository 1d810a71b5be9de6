// Everything in a pool's policy that can end a running job.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/prove/preemption.h"

namespace condor_policy::prove {

struct Evictor {
  // What is proved if it never acts: "PREEMPT does not evict it".
  std::string ruledOut;
  // The job may use up its retirement before it has to go.
  bool waitsForRetirement = false;
  // Adds that it acts on the running job.
  std::function<Teller(Scenario&, Placement start, Placement running)> add;
  const Negotiator* seenBy = nullptr;
};

// Those that can reach a kind of slot. Any that are not modelled become doubts.
std::vector<Evictor> evictorsOf(Inquiry& inquiry, const SlotKind& kind);

}  // namespace condor_policy::prove
