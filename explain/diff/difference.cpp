#include "explain/diff/difference.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "engine/pool/roles.h"
#include "engine/prove/prove.h"
#include "engine/startd/slot_plan.h"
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

// A host may be named for its folder, which differs between two checkouts.
std::vector<HostPair> pairHosts(Hosts before, Hosts after) {
  if (before.size() == 1 && after.size() == 1) return {{before.front(), after.front()}};
  std::vector<HostPair> pairs;
  pairBy([](const pool::Host& host) { return host.name(); }, before, after, pairs);
  pairBy(pool::describeRole, before, after, pairs);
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

// A change in a branch that the assumed machine does not take shows in no value.
void addSizeConditions(const HostPair& pair, config::Grounds& conditions) {
  using Kind = config::Statement::Kind;
  config::Grounds found;
  const auto branchesOf = [&found](const config::Config& config) {
    std::string text;
    for (const config::Statement& statement : config.statements()) {
      const bool isCondition = statement.kind == Kind::If || statement.kind == Kind::Elif;
      if (isCondition || statement.taken == config::Taken::No)
        text += cat(statement.name, '=', statement.value.str(), '\n');
      if (!isCondition) continue;
      const config::Expansion condition = config.expandText(statement.value);
      text += condition.text.str();
      if (!condition.restsOnHardware()) continue;
      found.add({config::Premise::Kind::Hardware, statement.span.place(),
                 cat("the condition at ", statement.span.place(), " may go another way on another machine"),
                 statement.span});
    }
    return text;
  };
  const std::string before = branchesOf(pair.before->config());
  if (before != branchesOf(pair.after->config())) conditions.add(found);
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

int urgency(const ValueChange& change) {
  if (!change.behaviour) return 2;
  switch (change.behaviour->verdict) {
    case Behaviour::Verdict::Differs: return 0;
    case Behaviour::Verdict::Unknown: return 1;
    case Behaviour::Verdict::Same: break;
  }
  return 3;
}

}  // namespace

Difference compare(const pool::Pool& before, const pool::Pool& after) {
  Difference difference{before.version(), after.version(), pairHosts(before.hosts(), after.hosts())};
  ValueComparison values;
  for (const HostPair& pair : difference.hosts) {
    for (const pool::Host* host : {pair.before, pair.after}) {
      if (host == nullptr) continue;
      for (const pool::Daemon* daemon : host->daemons()) difference.leftOut.add(daemon->config());
    }
    if (pair.before == nullptr || pair.after == nullptr) continue;
    values.add(pair);
    difference.upgrade.add(*pair.before, *pair.after);
    const std::optional<std::string> was = describeSlots(*pair.before);
    const std::optional<std::string> is = describeSlots(*pair.after);
    if (was && is && was != is)
      difference.layouts.push_back({pair.name(), *was, *is, describeAssumedMachine(pair)});
    addSizeConditions(pair, difference.conditions);
  }
  difference.values = std::move(values).take();
  std::stable_sort(difference.values.begin(), difference.values.end(),
                   [](const ValueChange& a, const ValueChange& b) { return urgency(a) < urgency(b); });
  comparePromises(before, after, difference);
  return difference;
}

}  // namespace condor_policy::diff
