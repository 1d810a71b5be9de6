// What is wrong with the way a config divides a machine, in words.
#pragma once

#include <string>

#include "engine/startd/allotment.h"

namespace condor_policy::startd {

// NUM_SLOTS beside counted types, and types that have no count or are past MAX_SLOT_TYPES.
void noteIgnoredCounts(const pool::Daemon& startd, SlotPlan& plan);

// It has no `consequence`.
PlanProblem describeShortage(const pool::Daemon& startd, const SlotPlan& plan, const Shortage& shortage);

// "32 cores", "128 GiB of memory", "4 GPUs".
std::string describeAmount(const SlotPlan& plan, std::size_t resource, double amount);

}  // namespace condor_policy::startd
