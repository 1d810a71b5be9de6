// How full each machine is when the simulation ends.
#include <algorithm>
#include <map>
#include <string_view>
#include <unordered_set>

#include "engine/negotiator/ads.h"
#include "explain/cycle/summary.h"

namespace condor_policy::cycle {
namespace {

// A text that sorts node2 before node10.
std::string naturalKey(std::string_view name) {
  constexpr std::size_t kDigits = 12;
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789", at), name.size());
    if (end == at) {
      key += name[at++];
      continue;
    }
    key.append(kDigits - std::min(kDigits, end - at), '0').append(name.substr(at, end - at));
    at = end;
  }
  return key;
}

// A dump may leave out a parent's dynamic slots, or the parent. So each is added up, and the larger counts.
struct Census {
  MachineLoad load;
  double freeCores = 0;
  double coresOfParents = 0;

  void add(const classad::Ad& slot, bool isNew) {
    const double cores = negotiator::numberIn(slot, "Cpus").value_or(1);
    const bool isBusy = negotiator::hasJob(slot);
    load.cores += cores;
    load.jobs += isBusy ? 1 : 0;
    freeCores += isBusy ? 0 : cores;
    if (isNew) {
      load.newCores += cores;
      ++load.newJobs;
    }
    if (negotiator::isPartitionable(slot)) {
      coresOfParents += negotiator::numberIn(slot, "TotalSlotCpus").value_or(cores);
    } else if (!negotiator::isDynamic(slot)) {
      coresOfParents += cores;
    }
  }

  MachineLoad total() const {
    MachineLoad whole = load;
    whole.cores = std::max(load.cores, coresOfParents);
    whole.busyCores = whole.cores - freeCores;
    return whole;
  }
};

}  // namespace

std::vector<MachineLoad> measureMachines(const simulate::Simulation& simulation) {
  std::unordered_set<std::string> started;
  for (const simulate::Start& start : simulation.starts) started.insert(start.slot);

  std::map<std::pair<std::string, std::string>, Census> machines;
  for (const classad::Ad& slot : simulation.slotsAfter) {
    const std::string name = negotiator::machineOf(slot);
    Census& census = machines[{naturalKey(name), name}];
    census.load.name = name;
    census.add(slot, started.contains(negotiator::nameOf(slot)));
  }
  return mapEach(machines, [](const auto& entry) { return entry.second.total(); });
}

}  // namespace condor_policy::cycle
