#include "explain/diff/difference.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "engine/pool/roles.h"
#include "engine/prove/outside_readers.h"
#include "engine/prove/prove.h"
#include "engine/source/collections.h"
#include "engine/startd/slot_plan.h"
#include "explain/diff/job_examples.h"
#include "explain/diff/values.h"

namespace condor_policy::diff {
namespace {

using Hosts = std::vector<const pool::Host*>;

// Moves to `pairs` the hosts for which each side has exactly one with that key.
void pairBy(std::string (*key)(const pool::Host&), Hosts& before, Hosts& after,
            std::vector<HostPair>& pairs) {
  std::map<std::string, std::pair<Hosts, Hosts>> byKey;
  for (const pool::Host* host : before) byKey[key(*host)].first.push_back(host);
  for (const pool::Host* host : after) byKey[key(*host)].second.push_back(host);
  for (const auto& [ignored, sides] : byKey) {
    if (sides.first.size() != 1 || sides.second.size() != 1) continue;
    pairs.push_back({sides.first.front(), sides.second.front()});
    std::erase(before, sides.first.front());
    std::erase(after, sides.second.front());
  }
}

// Pairs the hosts that share at least half of their lines, the most alike first.
void pairByLikeness(Hosts& before, Hosts& after, std::vector<HostPair>& pairs) {
  std::map<const pool::Host*, std::set<std::string_view>> lines;
  for (const Hosts* side : {&before, &after}) {
    for (const pool::Host* host : *side) lines[host] = linesOfHost(*host);
  }
  std::multimap<double, HostPair, std::greater<>> byLikeness;
  for (const pool::Host* one : before) {
    for (const pool::Host* other : after) {
      const auto shared = std::ranges::count_if(
          lines[one], [&](std::string_view line) { return lines[other].contains(line); });
      const double likeness =
          2.0 * static_cast<double>(shared) / static_cast<double>(lines[one].size() + lines[other].size());
      if (likeness >= 0.5) byLikeness.emplace(likeness, HostPair{one, other});
    }
  }
  for (const auto& [likeness, pair] : byLikeness) {
    if (!hasItem(before, pair.before) || std::erase(after, pair.after) == 0) continue;
    std::erase(before, pair.before);
    pairs.push_back(pair);
  }
}

// A host may be named for its folder, which differs between two checkouts.
std::vector<HostPair> pairHosts(Hosts before, Hosts after) {
  if (before.size() == 1 && after.size() == 1) return {{before.front(), after.front()}};
  std::vector<HostPair> pairs;
  pairBy([](const pool::Host& host) { return host.name(); }, before, after, pairs);
  pairBy(pool::describeRole, before, after, pairs);
  pairByLikeness(before, after, pairs);
  for (const pool::Host* host : before) pairs.push_back({host, nullptr});
  for (const pool::Host* host : after) pairs.push_back({nullptr, host});
  return pairs;
}

std::optional<std::string> describeSlots(const pool::Host& host) {
  const pool::Daemon* const startd = host.daemon(pool::DaemonKind::Startd);
  if (startd == nullptr) return "no slots";
  const startd::SlotPlan plan = startd::planSlots(*startd);
  if (!plan.known()) return std::nullopt;
  std::map<std::tuple<bool, double, double>, std::size_t> counts;
  for (const startd::PlannedSlot& slot : plan.slots) {
    ++counts[{slot.partitionable, slot.amounts[startd::kCpus], slot.amounts[startd::kMemory]}];
  }
  std::vector<std::string> kinds;
  for (const auto& [kind, count] : counts) {
    const auto [isPartitionable, cpus, memory] = kind;
    kinds.push_back(cat(counted(count, isPartitionable ? "partitionable slot" : "static slot"), " of ", cpus,
                        cpus == 1 ? " core" : " cores", " and ", memory, " MiB"));
  }
  return kinds.empty() ? "no slots" : join(kinds, "; ");
}

bool hasAssumedSize(const pool::Host& host) {
  const pool::Daemon* const startd = host.daemon(pool::DaemonKind::Startd);
  return startd != nullptr && (startd->knob("NUM_CPUS").expansion().restsOnHardware() ||
                               startd->knob("MEMORY").expansion().restsOnHardware());
}

std::string describeAssumedMachine(const HostPair& pair) {
  if (!hasAssumedSize(*pair.before) && !hasAssumedSize(*pair.after)) return "";
  const config::Machine& stated = pair.after->layout().hardware;
  return cat("a machine of ", stated.cores.value_or(config::Machine::kAssumedCores), " cores and ",
             stated.memoryMiB.value_or(config::Machine::kAssumedMemoryMiB) / 1024, " GiB");
}

void comparePromises(const pool::Pool& before, const pool::Pool& after, Difference& difference) {
  std::map<std::string, PromiseChange> byName;
  for (const auto& [pool, side] :
       {std::pair(&before, &PromiseChange::before), {&after, &PromiseChange::after}}) {
    for (const prove::CheckedPromise& checked : prove::checkPromises(*pool, pool->layout().promises)) {
      PromiseChange& change =
          byName.try_emplace(checked.promise.name, PromiseChange{checked.promise.name}).first->second;
      change.*side = prove::verdictName(checked.proof ? checked.proof->verdict : prove::Verdict::Unknown);
    }
  }
  for (auto& [name, change] : byName) {
    if (change.before != change.after) difference.promises.push_back(std::move(change));
  }
  difference.promisesUnchanged = byName.size() - difference.promises.size();
}

prove::Equivalence compareInPool(const pool::Pool& after, const HostPair& pair, const ValueChange& change) {
  prove::Equivalence found = prove::Equivalence::same();
  if (change.isInSlotAds) {
    const pool::Daemon& was = pair.before->viewAs(pool::DaemonKind::Startd);
    const pool::Daemon& is = pair.after->viewAs(pool::DaemonKind::Startd);
    found = prove::compareForOutsideReaders(change.knob, was, is, after);
    if (found.isSame()) found = prove::compareOnCopies(change.knob, was, is, after);
  }
  for (const pool::Daemon* daemon : pair.after->daemons()) {
    if (found.isSame() && isPolicy(*daemon, change.knob))
      found =
          prove::compareOnPoolsSlots(change.knob, pair.before->viewAs(daemon->subsystem()), *daemon, after);
  }
  return found;
}

// What is the same to one daemon alone may not be so beside the other daemons of its pool.
void allowForOutsideReaders(const pool::Pool& after, const std::vector<HostPair>& hosts,
                            ValueChange& change) {
  for (const HostPair& pair : hosts) {
    if (change.behavesTheSame() && change.isOn(pair)) change.behaviour = compareInPool(after, pair, change);
  }
}

int urgency(const ValueChange& change) {
  if (!change.doubt.empty()) return 3;
  if (!change.behaviour) return 2;
  if (change.behaviour->differs()) return 0;
  return change.behaviour->isSame() ? 4 : 1;
}

}  // namespace

Difference compare(const pool::Pool& before, const pool::Pool& after) {
  Difference difference{before.version(), after.version(), pairHosts(before.hosts(), after.hosts())};
  ValueComparison values(before, after);
  for (const HostPair& pair : difference.hosts) {
    for (const pool::Host* host : {pair.before, pair.after}) {
      if (host == nullptr) continue;
      for (const pool::Daemon* daemon : host->daemons()) difference.leftOut.add(daemon->config());
    }
    values.add(pair);
    if (!pair.hasBoth()) continue;
    difference.upgrade.add(*pair.before, *pair.after);
    const std::optional<std::string> was = describeSlots(*pair.before);
    const std::optional<std::string> is = describeSlots(*pair.after);
    if (was && is && was != is)
      difference.layouts.push_back({pair.name(), *was, *is, describeAssumedMachine(pair)});
  }
  difference.values = std::move(values).take();
  for (ValueChange& change : difference.values) allowForOutsideReaders(after, difference.hosts, change);
  addJobExamples(before, after, difference);
  std::ranges::stable_sort(difference.values, {}, urgency);
  comparePromises(before, after, difference);
  return difference;
}

}  // namespace condor_policy::diff
