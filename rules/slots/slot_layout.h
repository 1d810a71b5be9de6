// What the rules about a machine's slots share.
#pragma once

#include "engine/synth/slot_plan.h"
#include "lint/rule.h"

namespace condor_policy::rules {

// For Context::shared().
struct SlotLayout {
  SlotLayout(lint::Context& /*context*/, const pool::Daemon& startd) : plan(synth::planSlots(startd)) {}

  synth::SlotPlan plan;
};

lint::Finding findingOf(const synth::PlanProblem& problem);

}  // namespace condor_policy::rules
