#include "engine/replay/empty_pool.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/facts/policy.h"
#include "engine/negotiator/ads.h"
#include "engine/negotiator/consumption.h"
#include "engine/negotiator/read_policy.h"
#include "engine/startd/partition.h"
#include "engine/startd/recorded.h"
#include "engine/startd/slot_config.h"

namespace condor_policy::replay {
namespace {

using classad::Ad;

constexpr std::string_view kOfOneSlot =
    "Child* *PartitionableSlot NumDynamicSlots* NumClaims PslotRollupInformation WithinResourceLimits "
    "Consumption* Assigned* Available* TotalSlot* BackfillSlot";
constexpr std::string_view kOfTheMachine = "Arch OpSys* FileSystemDomain UidDomain CondorVersion";

Ad atStart(const Ad& slot, const startd::ClaimRules& rules, std::int64_t now) {
  classad::AdBuilder ad(startd::unclaim(slot, rules, {.now = now}));
  if (negotiator::isTrueIn(slot, "Draining")) {
    ad.remove("Draining").remove("DrainReason");
    for (const char* name : {"Start", "MaxJobRetirementTime"}) ad.set(name, rules.configured.find(name));
    const classad::Expr start = classad::Expr::attribute("Start");
    ad.set("Requirements", slot.has("WithinResourceLimits")
                               ? classad::Expr::binary(classad::Op::And, start,
                                                       classad::Expr::attribute("WithinResourceLimits"))
                               : start);
  }
  return ad.build();
}

std::vector<Ad> withoutClaims(const std::vector<Ad>& recorded, simulate::Startds& startds, std::int64_t now) {
  std::vector<Ad> slots;
  std::map<std::string, std::size_t> places;
  for (const Ad& slot : recorded) {
    if (startd::parentName(slot) || negotiator::isTrueIn(slot, "Offline")) continue;
    places[negotiator::nameOf(slot)] = slots.size();
    slots.push_back(slot);
  }
  for (const Ad& slot : recorded) {
    const auto parent = places.find(startd::parentName(slot).value_or(""));
    if (parent != places.end()) slots[parent->second] = startd::release(slots[parent->second], slot);
  }
  for (Ad& slot : slots) {
    // The dump lacks some of its dynamic slots.
    if (negotiator::isPartitionable(slot) &&
        (negotiator::integerIn(slot, "NumDynamicSlots") > 0 ||
         negotiator::numberIn(slot, "Cpus") < negotiator::numberIn(slot, "TotalSlotCpus"))) {
      classad::AdBuilder whole(negotiator::emptied(slot));
      for (const std::string_view name : slot.names()) {
        if (name.starts_with("Child") && slot.find(name).kind() == classad::Kind::List)
          whole.set(name, classad::Expr::list({}));
      }
      slot = whole.setInteger("NumDynamicSlots", 0).build();
    }
    slot = atStart(slot, startds.claimRules(slot), now);
  }
  return slots;
}

// `startd` is the one that made the slot.
startd::MachineSpec machineBehind(const Ad& slot, const pool::Daemon& startd) {
  const auto firstOf = [&slot](classad::Name name, classad::Name otherwise) {
    const std::optional<double> amount = negotiator::numberIn(slot, slot.has(name) ? name : otherwise);
    return amount > 0.0 && amount < 1e15 ? amount : std::nullopt;
  };
  startd::MachineSpec spec{.name = negotiator::machineOf(slot)};
  startd::Hardware& hardware = spec.hardware;
  if (const auto cores = firstOf("DetectedCpus", "TotalCpus"))
    hardware.cores = static_cast<int>(std::min<double>(*cores, startd::kMaxCores));
  if (const auto memory = firstOf("DetectedMemory", "TotalMemory"))
    hardware.memoryMiB = static_cast<std::int64_t>(*memory);
  if (const auto disk = firstOf("TotalDisk", "Disk"))
    hardware.diskKiB =
        static_cast<std::int64_t>(*disk) + startd.knob("RESERVED_DISK").integer().value_or(0) * startd::kKiB;
  for (const std::string& resource : startd::divisibleResources(slot)) {
    const std::optional<double> total = firstOf("Total" + resource, "Detected" + resource);
    if (total && !facts::isListedIn("Cpus Memory Disk", resource)) hardware.resources[resource] = *total;
  }
  hardware.gpuCapability = firstOf("GPUs_Capability", "CUDACapability");
  if (const auto memory = firstOf("GPUs_GlobalMemoryMb", "CUDAGlobalMemoryMb"))
    hardware.gpuMemoryMiB = static_cast<std::int64_t>(*memory);
  return spec;
}

// `wasConfigured` is what the config gave the recorded slot.
Ad withMachineFacts(const Ad& made, const Ad& recorded, const Ad& wasConfigured) {
  classad::AdBuilder ad(made);
  for (const std::string_view name : made.names()) {
    if (made.find(name).kind() == classad::Kind::Unknown) ad.set(name, recorded.find(name));
  }
  for (const std::string_view name : recorded.names()) {
    const bool isFact = !made.has(name) && !wasConfigured.has(name) && !facts::isListedIn(kOfOneSlot, name);
    if (isFact || facts::isListedIn(kOfTheMachine, name)) ad.set(name, recorded.find(name));
  }
  return ad.build();
}

// Of recorded slots, each under the config that its machine has in two pools.
class Reconfiguration {
 public:
  Reconfiguration(const pool::Pool& before, const pool::Pool& after, simulate::Startds& startds,
                  std::int64_t now)
      : poolBefore_(before), pool_(after), before_(before), after_(startds), now_(now) {}

  Result<simulate::StartingSlots> apply(const std::vector<Ad>& recorded) && {
    std::vector<std::pair<std::pair<const pool::Daemon*, const pool::Daemon*>, std::vector<Ad>>> hosts;
    for (Ad& slot : withoutClaims(recorded, before_, now_)) {
      const std::string machine = negotiator::machineOf(slot);
      const std::pair startds(&before_.of(machine), &after_.of(machine));
      const auto found = std::ranges::find_if(hosts, [&](const auto& host) { return host.first == startds; });
      (found != hosts.end() ? *found : hosts.emplace_back(startds, std::vector<Ad>()))
          .second.push_back(std::move(slot));
    }
    for (const auto& [startds, slots] : hosts) addHost(*startds.first, *startds.second, slots);
    if (auto error = makeSlots()) return *std::move(error);
    return std::move(result_);
  }

 private:
  void addHost(const pool::Daemon& before, const pool::Daemon& after, const std::vector<Ad>& slots) {
    if (after.host().isStandIn() && !before.host().isStandIn()) {
      result_.assumptions.push_back(cat("the proposal removes the machines of ", before.host().name(),
                                        ", since it has no config for them"));
      return;
    }
    const startd::Reconfigured changed =
        startd::reconfigure(slots, before, after, {}, {.now = now_, .version = after.version()});
    if (!changed.layoutChanged) return addAll(result_.slots, changed.slots);
    for (const Ad& slot : slots) toRemake_.try_emplace(negotiator::machineOf(slot), slot);
  }

  // For the machines that are divided anew, and for the execute hosts that only the second pool has.
  std::optional<Diagnostic> makeSlots() {
    std::set<const pool::Host*> newHosts;
    for (const pool::Daemon* startd : pool_.daemons(pool::DaemonKind::Startd)) {
      const pool::Host& host = startd->host();
      if (!host.isStandIn() && poolBefore_.findHost(host.name()) == nullptr) newHosts.insert(&host);
    }
    if (poolBefore_.daemons(pool::DaemonKind::Startd).empty()) newHosts.clear();
    for (const Ad& slot : result_.slots) newHosts.erase(&after_.of(negotiator::machineOf(slot)).host());
    if (toRemake_.empty() && newHosts.empty()) return std::nullopt;

    simulate::Snapshot snapshot{.now = now_, .machines = std::vector<startd::MachineSpec>()};
    for (const auto& [machine, slot] : toRemake_)
      snapshot.machines->push_back(machineBehind(slot, before_.of(machine)));
    Result<simulate::StartingSlots> made = simulate::startingSlots(pool_, snapshot, after_);
    if (!made) return made.error();
    NameSet added;
    for (const Ad& slot : made->slots) {
      const std::string machine = negotiator::machineOf(slot);
      if (const Ad* old = valueAt(toRemake_, machine)) {
        result_.slots.push_back(withMachineFacts(slot, *old, before_.claimRules(*old).configured));
      } else if (newHosts.contains(&after_.of(machine).host())) {
        result_.slots.push_back(slot);
        added.insert(machine);
      }
    }
    if (!added.empty()) {
      result_.assumptions.push_back(cat("the proposal adds ",
                                        listInWords({added.begin(), added.end()}, "and", 3),
                                        ", with slots made from the config alone"));
    }
    addAll(result_.warnings, made->warnings);
    return std::nullopt;
  }

  const pool::Pool& poolBefore_;
  const pool::Pool& pool_;
  simulate::Startds before_;
  simulate::Startds& after_;
  std::int64_t now_;
  // One slot of each machine.
  std::map<std::string, Ad> toRemake_;
  simulate::StartingSlots result_;
};

bool readsChildList(const classad::Expr& expr) {
  return expr && std::ranges::any_of(classad::referencedNames(expr), [](const std::string& name) {
           return startsWithIgnoreCase(name, "Child");
         });
}

bool configReadsChildLists(const pool::Pool& pool) {
  for (const pool::Host* host : pool.hosts()) {
    for (const std::string& name : host->config().assignedNames()) {
      if (containsIgnoreCase(host->knob(name).text(), "Child")) return true;
    }
  }
  return std::ranges::any_of(pool.layout().overrides, [](const pool::Override& change) {
    return containsIgnoreCase(change.value, "Child");
  });
}

}  // namespace

Result<simulate::StartingSlots> emptyPool(const pool::Pool& recordedUnder, const pool::Pool& pool,
                                          const simulate::Snapshot& snapshot, simulate::Startds& startds) {
  if (snapshot.machines) return simulate::startingSlots(pool, snapshot, startds);
  return Reconfiguration(recordedUnder, pool, startds, snapshot.now).apply(snapshot.slots);
}

void dropUnreadChildLists(const pool::Pool& pool, std::vector<Ad>& slots) {
  bool areRead = negotiator::readPolicy(pool).pslotPreemption || configReadsChildLists(pool);
  for (const Ad& slot : slots) {
    if (areRead || !negotiator::isPartitionable(slot)) continue;
    slot.forEachExpression(
        [&areRead](std::string_view, const classad::Expr& expr) { areRead |= readsChildList(expr); });
  }
  if (areRead) return;
  for (Ad& slot : slots) slot = startd::withoutChildLists(slot);
}

}  // namespace condor_policy::replay
