#include "engine/prove/size_bounds.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/prove/workable_plan.h"

namespace condor_policy::prove {

void boundSizes(const pool::Pool& pool, SlotKind& kind) {
  const pool::Daemon& startd = *kind.startd;
  const auto isOpen = [](const SlotResource& resource) { return !resource.amount; };
  const auto isWritten = [&startd](const char* name) {
    return startd.knob(name).isSet() && !startd.knob(name).isDefault();
  };
  const bool followsHardware =
      kind.idsAreOpen || startd.knob(cat("SLOT_TYPE_", kind.planned.type)).expansion().restsOnHardware() ||
      std::ranges::any_of(std::array{"NUM_CPUS", "MAX_NUM_CPUS", "DETECTED_CPUS_LIMIT", "MEMORY"}, isWritten);
  if (!followsHardware || std::ranges::none_of(kind.resources, isOpen)) return;
  // Cores, and GiB for each. The last two are far larger than the rest.
  constexpr std::array<std::pair<int, int>, 9> kMachines = {
      {{1, 4}, {2, 2}, {3, 4}, {5, 1}, {7, 8}, {15, 2}, {32, 4}, {384, 64}, {768, 256}}};
  const startd::Hardware stated = statedHardware(startd.host());
  std::array<std::vector<double>, 2> seen;
  for (const auto& [cores, each] : kMachines) {
    pool::HostLayout layout = startd.host().layout();
    layout.hardware.cores = layout.hardware.cores.value_or(cores);
    layout.hardware.memoryMiB = layout.hardware.memoryMiB.value_or(std::int64_t{1024} * cores * each);
    const auto host = pool::Host::load(layout, pool.layout(), pool.sources());
    if (!host) return;
    const startd::SlotPlan plan = startd::planSlots((*host)->viewAs(pool::DaemonKind::Startd), stated);
    const auto slot = std::ranges::find_if(
        plan.slots, [&kind](const auto& one) { return one.type == kind.planned.type && !one.broken; });
    if (slot == plan.slots.end() && cores >= kMachines[kMachines.size() - 2].first) return;
    if (slot == plan.slots.end()) continue;
    for (const std::size_t resource : {startd::kCpus, startd::kMemory})
      seen[resource].push_back(slot->amounts[resource]);
  }
  for (const std::size_t index : {startd::kCpus, startd::kMemory}) {
    const std::vector<double>& amounts = seen[index];
    SlotResource& resource = kind.resources[index];
    if (resource.amount || amounts.back() != amounts[amounts.size() - 2]) continue;
    const auto [least, most] = std::ranges::minmax(amounts);
    if (least == most) {
      resource.amount = most;
    } else {
      // What is left over from a count of slots is shared out, and is less than a whole share.
      resource.ceiling =
          kind.idsAreOpen && index == startd::kCpus ? std::max(most, 2 * amounts.back() - 1) : most;
    }
  }
}

}  // namespace condor_policy::prove
