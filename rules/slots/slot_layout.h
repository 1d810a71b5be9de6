// What the rules about a machine's slots share.
#pragma once

#include "engine/startd/slot_plan.h"
#include "lint/rule.h"

namespace condor_policy::rules {

// For Context::shared().
struct SlotLayout {
  SlotLayout(lint::RuleContext& /*context*/, const pool::Daemon& startd) : plan(startd::planSlots(startd)) {}

  startd::SlotPlan plan;
};

lint::Finding findingOf(const startd::PlanProblem& problem);

}  // namespace condor_policy::rules
