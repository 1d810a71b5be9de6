#include "rules/slots/slot_layout.h"

namespace condor_policy::rules {
namespace {

using startd::PlanProblem;
using startd::PlanProblemKind;

constexpr int kSmallMachineCores = 2;
constexpr int kHugeMachineCores = 4096;

// Whether the resource is short on a machine with this many cores and as much of all else, stated hardware
// apart. The config is read again, since it may use $(DETECTED_CPUS).
bool isShortWith(int cores, const pool::Pool& pool, const pool::Daemon& startd, const PlanProblem& problem) {
  constexpr std::int64_t kMemoryPerCoreMiB = 16'384;
  constexpr std::int64_t kDiskPerCoreKiB = std::int64_t{1} << 30;
  startd::Hardware hardware = startd::planSlots(startd).hardware;
  pool::HostLayout layout = startd.host().layout();
  hardware.cores = layout.hardware.cores = hardware.cores.value_or(cores);
  hardware.memoryMiB = layout.hardware.memoryMiB = hardware.memoryMiB.value_or(cores * kMemoryPerCoreMiB);
  hardware.diskKiB = hardware.diskKiB.value_or(cores * kDiskPerCoreKiB);
  const auto host = pool::Host::load(layout, pool.layout(), pool.sources());
  if (!host) return false;
  const startd::SlotPlan plan = startd::planSlots((*host)->viewAs(startd.subsystem()), hardware);
  return std::ranges::any_of(plan.problems, [&problem](const PlanProblem& other) {
    return other.kind == problem.kind && other.resource == problem.resource;
  });
}

void checkSlotsFit(lint::RuleContext& context, const pool::Daemon& startd) {
  const startd::SlotPlan& plan = context.shared<SlotLayout>(startd).plan;
  for (const PlanProblem& problem : plan.problems) {
    if (problem.kind != PlanProblemKind::Overcommitted) continue;
    const auto isShort = [&](int cores) { return isShortWith(cores, context.pool(), startd, problem); };
    if (problem.needsAssumedSize && !(isShort(kHugeMachineCores) && isShort(kSmallMachineCores))) continue;
    // A share of the whole machine makes every resource short, which is one fault.
    context.add(findingOf(problem));
    return;
  }
}

}  // namespace

extern const lint::Rule kSlotsOvercommitted{
    .name = "slots-overcommitted",
    .group = &lint::kSlots,
    .severity = Severity::Error,
    .summary = "Slots that together ask for more than the machine has.",
    .why = R"(Each slot takes its share of every resource, and those that name none divide what is left. A
bare `100%` and the PartitionableSlot template leave nothing for another type.

Before 24.2, or with SLOT_CONFIG_FAILURE_MODE = ABORT, the startd exits. From 24.2 it runs on, and the
slots that do not fit are missing or broken. If no core is left for an automatic share, it hangs.)",
    .exceptions = R"(Backfill slots divide the machine a second time. Where the machine's size is not
stated, by NUM_CPUS and MEMORY or in the project file, only a layout that fits neither a small nor a huge
machine is reported.)",
    .bad = R"(use ROLE : Execute
NUM_CPUS = 16
SLOT_TYPE_1 = cpus=4
NUM_SLOTS_TYPE_1 = 5
)",
    .good = R"(use ROLE : Execute
NUM_CPUS = 16
SLOT_TYPE_1 = cpus=4
NUM_SLOTS_TYPE_1 = 4
)",
    .upstream = "slot_builder.cpp: buildCpuAttrs",
    .daemon = pool::DaemonKind::Startd,
    .check = checkSlotsFit,
};

}  // namespace condor_policy::rules
