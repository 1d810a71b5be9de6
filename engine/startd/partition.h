// Dynamic slots and their partitionable parents. All of it works on recorded ads too.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/classad/evaluate.h"
#include "engine/source/result.h"
#include "engine/startd/claim.h"

namespace condor_policy::startd {

struct Carving {
  // The dynamic slot as it is made, and the job with the requests that it was made for.
  classad::Ad newSlot;
  classad::Ad request;
  // The same slot with the job running.
  classad::Ad dynamicSlot;
  // With less of each resource, and the new slot in NumDynamicSlots and the Child<Attribute> lists.
  classad::Ad parent;
};

// Gives a job a dynamic slot: its requests rounded by `rules`, or what the slot's consumption policy says.
// The error says why the startd would refuse: the slot's Requirements are not true, or a resource is short.
// `dynamicId` is by default the lowest that the parent's Child lists do not have. Without `startsJob`,
// Carving::dynamicSlot may be left empty.
Result<Carving> carve(const classad::Ad& parent, const classad::Ad& job, const ClaimRules& rules,
                      const classad::Context& context, std::optional<int> dynamicId = {},
                      bool startsJob = true);

// The parent once a dynamic slot has given back its resources.
classad::Ad release(const classad::Ad& parent, const classad::Ad& dynamicSlot);

// The parent with one child's entries in the Child lists brought up to date, as after claim() or advance().
classad::Ad refreshChild(const classad::Ad& parent, const classad::Ad& dynamicSlot);

// A slot's ad, and one that was made from it with an AdBuilder. With no `before`, any value may be new.
struct ChangedSlot {
  const classad::Ad* before;
  const classad::Ad* after;
};

// The parent with a new entry in the Child lists for each value that has changed in one of its children.
classad::Ad followChildren(const classad::Ad& parent, std::span<const ChangedSlot> children);

// The parent without its Child lists, which are then not kept up.
classad::Ad withoutChildLists(const classad::Ad& parent);

// "slot1@node" for "slot1_7@node"; nothing for a slot that is not dynamic.
std::optional<std::string> parentName(const classad::Ad& slot);

// The resources that a job can be given a part of: MachineResources, without Swap.
std::vector<std::string> divisibleResources(const classad::Ad& slot);

}  // namespace condor_policy::startd
