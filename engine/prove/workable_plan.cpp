#include "engine/prove/workable_plan.h"

#include <algorithm>
#include <utility>

#include "engine/source/collections.h"

namespace condor_policy::prove {
namespace {

constexpr int kMostCores = 1024;
constexpr double kAssumedDevices = 8;

bool isOvercommitted(const startd::SlotPlan& plan) {
  return hasItem(plan.problems, startd::PlanProblemKind::Overcommitted, &startd::PlanProblem::kind);
}

// What is not stated of the machine is taken to be enough for its slots, with some of each device that it
// looks for.
startd::SlotPlan planOnAmpleMachine(const pool::Daemon& startd, startd::SlotPlan plan) {
  startd::Hardware stated = statedHardware(startd.host());

  bool lacksDevices = false;
  for (const startd::MachineResource& resource : plan.resources) {
    if (!resource.assumed || resource.total > 0 || resource.name == "Swap") continue;
    stated.resources[resource.name] = kAssumedDevices;
    lacksDevices = true;
  }
  if (lacksDevices) plan = startd::planSlots(startd, stated);
  for (int cores = 64; cores <= kMostCores && isOvercommitted(plan); cores *= 2) {
    startd::Hardware larger = stated;
    larger.cores = stated.cores.value_or(cores);
    larger.memoryMiB = stated.memoryMiB.value_or(cores * kMiBPerCore);
    startd::SlotPlan attempt = startd::planSlots(startd, larger);
    if (!isOvercommitted(attempt)) return attempt;
  }
  return plan;
}

}  // namespace

startd::Hardware statedHardware(const pool::Host& host) {
  if (host.layout().machineSpec.empty()) return {};
  const Result<startd::MachineSpec> spec = startd::parseMachineSpec("host:" + host.layout().machineSpec);
  return spec ? spec->hardware : startd::Hardware();
}

startd::SlotPlan workablePlan(const pool::Daemon& startd, const startd::SlotPlan& stated) {
  startd::SlotPlan plan = planOnAmpleMachine(startd, stated);
  if (!std::ranges::all_of(plan.slots, &startd::PlannedSlot::broken)) return plan;

  std::vector<double> amounts = {1, kMiBPerCore, startd::kAssumedDiskKiB};
  amounts.resize(plan.resources.size());
  if (plan.types.empty()) plan.types.emplace_back();
  plan.slots = {{.type = plan.types.front().id, .amounts = std::move(amounts)}};
  plan.unknownKnobs.emplace_back("SLOT_TYPE_n");
  return plan;
}

}  // namespace condor_policy::prove
