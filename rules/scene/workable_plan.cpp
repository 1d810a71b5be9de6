#include "rules/scene/workable_plan.h"

#include <algorithm>
#include <utility>

namespace condor_policy::scene {
namespace {

constexpr int kMostCores = 1024;
constexpr double kAssumedDevices = 8;

synth::Hardware hardwareOf(const pool::Host& host) {
  const Result<synth::MachineSpec> spec = synth::parseMachineSpec("host:" + host.layout().machineSpec);
  return spec ? spec->hardware : synth::Hardware();
}

bool isOvercommitted(const synth::SlotPlan& plan) {
  return std::any_of(plan.problems.begin(), plan.problems.end(), [](const synth::PlanProblem& problem) {
    return problem.kind == synth::PlanProblem::Kind::Overcommitted;
  });
}

// What is not stated of the machine is taken to be enough for its slots, with some of each device that it
// looks for.
synth::SlotPlan planOnAmpleMachine(const pool::Daemon& startd) {
  synth::Hardware stated = hardwareOf(startd.host());
  synth::SlotPlan plan = synth::planSlots(startd, stated);
  bool lacksDevices = false;
  for (const synth::MachineResource& resource : plan.resources) {
    if (!resource.assumed || resource.total > 0 || resource.name == "Swap") continue;
    stated.resources[resource.name] = kAssumedDevices;
    lacksDevices = true;
  }
  if (lacksDevices) plan = synth::planSlots(startd, stated);
  for (int cores = 64; cores <= kMostCores && isOvercommitted(plan); cores *= 2) {
    synth::Hardware larger = stated;
    larger.cores = stated.cores.value_or(cores);
    larger.memoryMiB = stated.memoryMiB.value_or(cores * kMiBPerCore);
    synth::SlotPlan attempt = synth::planSlots(startd, larger);
    if (!isOvercommitted(attempt)) return attempt;
  }
  return plan;
}

}  // namespace

synth::SlotPlan workablePlan(const pool::Daemon& startd) {
  synth::SlotPlan plan = planOnAmpleMachine(startd);
  const auto works = [](const synth::PlannedSlot& slot) { return !slot.broken; };
  if (std::any_of(plan.slots.begin(), plan.slots.end(), works)) return plan;

  std::vector<double> amounts = {1, kMiBPerCore, synth::kAssumedDiskKiB};
  amounts.resize(plan.resources.size());
  if (plan.types.empty()) plan.types.emplace_back();
  plan.slots = {{.type = plan.types.front().id, .amounts = std::move(amounts)}};
  plan.unknownKnobs.emplace_back("SLOT_TYPE_n");
  return plan;
}

}  // namespace condor_policy::scene
