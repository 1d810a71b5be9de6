#pragma once

#include <functional>
#include <vector>

#include "engine/classad/evaluate.h"
#include "engine/negotiator/accountant.h"
#include "engine/negotiator/outcome.h"

namespace condor_policy::negotiator {

// Negotiates for one group's submitters, up to the standing's limit.
using ServeGroup = std::function<void(GroupId, const GroupStanding&)>;

// Allocates the pool to the groups by their demand and serves each, the neediest first. While some group
// leaves part of its allocation unused, that is offered to the others in a further round. Returns each
// group's standing when its limit was highest.
std::vector<GroupStanding> serveGroups(const Policy& policy, const Accountant& accountant,
                                       const std::vector<double>& demand, const classad::Context& context,
                                       const ServeGroup& serve);

}  // namespace condor_policy::negotiator
