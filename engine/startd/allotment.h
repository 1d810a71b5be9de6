// Shares a machine's resources out among the slots that its types call for.
#pragma once

#include <cstddef>
#include <vector>

#include "engine/startd/slot_plan.h"

namespace condor_policy::startd {

// The first slot that gets too little of a resource.
struct Shortage {
  std::size_t resource = kCpus;
  // An index into the types.
  std::size_t type = 0;
  // The slots that state an amount or a share ask for this much together; `automatic` others want the rest.
  double asked = 0;
  int automatic = 0;
};

// Makes the plan's slots as a startd that carries on does: of a type that does not fit, only a first slot,
// which is broken. With `separateDisks`, each slot's disk is a share of a volume of its own. There is at most
// one shortage for each resource, in order of resource.
std::vector<Shortage> allot(SlotPlan& plan, bool separateDisks);

}  // namespace condor_policy::startd
