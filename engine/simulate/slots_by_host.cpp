#include "engine/simulate/slots_by_host.h"

#include <string>
#include <unordered_map>
#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/source/collections.h"
#include "engine/source/parallel.h"

namespace condor_policy::simulate {

std::vector<classad::Ad> SlotsOfHost::pickFrom(const std::vector<classad::Ad>& slots) const {
  return mapEach(indexes, [&slots](std::size_t index) { return slots[index]; });
}

std::vector<SlotsOfHost> slotsByHost(const std::vector<classad::Ad>& slots, const pool::Pool& pool) {
  std::vector<const pool::Host*> hosts(slots.size());
  forEachPart(slots.size(), [&](std::size_t begin, std::size_t end) {
    std::string previous;
    for (std::size_t at = begin; at < end; ++at) {
      std::string machine = negotiator::machineOf(slots[at]);
      hosts[at] = at > begin && machine == previous ? hosts[at - 1] : pool.hostOfMachine(machine);
      previous = std::move(machine);
    }
  });
  std::vector<SlotsOfHost> groups;
  std::unordered_map<const pool::Host*, std::size_t> positions;
  for (std::size_t at = 0; at < hosts.size(); ++at) {
    const auto [position, isNew] = positions.try_emplace(hosts[at], groups.size());
    if (isNew) groups.push_back({hosts[at]});
    groups[position->second].indexes.push_back(at);
  }
  return groups;
}

}  // namespace condor_policy::simulate
