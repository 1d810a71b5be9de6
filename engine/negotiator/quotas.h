#pragma once

#include <vector>

#include "engine/negotiator/groups.h"

namespace condor_policy::negotiator {

// A group's part of the pool, in slot weight.
struct Quota {
  // For the group's own submitters.
  double own = 0;
  // For the group and all below it.
  double subtree = 0;
};

// Divides a pool among the groups. Static quotas come first, and dynamic ones share the rest.
// Unless `oversubscribe`, static quotas are scaled down to fit, and a parent keeps only what its
// children leave.
std::vector<Quota> divideQuotas(const GroupTree& groups, double poolWeight, bool oversubscribe);

// What one round of allocation gives a group, and what it still wants after that.
struct Allocation {
  double granted = 0;
  double unmet = 0;
};

// Gives each group its demand up to its quota, then hands unused quota to the groups that accept
// surplus, siblings first. With `wholeSlots`, fractions are pooled and dealt out one slot at a time.
std::vector<Allocation> allocate(const GroupTree& groups, const std::vector<Quota>& quotas,
                                 const std::vector<double>& demand, bool wholeSlots);

}  // namespace condor_policy::negotiator
