// What the rules about a machine's slots share.
#pragma once

#include "engine/startd/slot_plan.h"
#include "lint/rule.h"

namespace condor_policy::rules {

// For RuleContext::shared.
struct SlotLayout {
  explicit SlotLayout(const pool::Daemon& startd) : plan(startd::planSlots(startd)) {}

  startd::SlotPlan plan;
};

lint::Finding findingOf(const startd::PlanProblem& problem);

}  // namespace condor_policy::rules
