#include "engine/negotiator/dedicated.h"

#include <algorithm>
#include <utility>

#include "engine/classad/walk.h"
#include "engine/negotiator/ads.h"

namespace condor_policy::negotiator {
namespace {

constexpr std::string_view kDedicatedPrefix = "DedicatedScheduler@";

// A slot, and for how many more nodes the scheduler counts it.
struct Berth {
  const classad::Ad* slot = nullptr;
  std::size_t nodes = 1;
};

// The scheduler's own view of its slots.
struct DedicatedSlots {
  std::vector<Berth> all;
  std::vector<Berth> idleClaims;
  // Those that it does not hold, whoever else does.
  std::vector<Berth> others;
  std::vector<std::string> overlooked;
  std::size_t cores = 0;
};

DedicatedSlots sortSlots(const std::string& scheduler, const std::vector<classad::Ad>& slots) {
  DedicatedSlots sorted;
  for (const classad::Ad& slot : slots) {
    if (!equalsIgnoreCase(stringIn(slot, "DedicatedScheduler").value_or(""), scheduler)) continue;
    const auto cores = static_cast<std::size_t>(
        std::clamp<std::int64_t>(integerIn(slot, "Cpus").value_or(0), 0, kMaxParallelNodes));
    sorted.all.push_back({&slot});
    sorted.cores += cores;
    if (claimantOf(slot) == scheduler || stringIn(slot, "PreemptingUser") == scheduler) {
      if (!hasJob(slot)) sorted.idleClaims.push_back({&slot});
    } else if (isDynamic(slot) || (isPartitionable(slot) && cores == 0)) {
      sorted.overlooked.push_back(nameOf(slot));
    } else {
      sorted.others.push_back({&slot, isPartitionable(slot) ? cores : 1});
    }
  }
  return sorted;
}

// Uses up berths for as many of the nodes as the job's own Requirements allow; START is not asked. Returns a
// slot for each.
std::vector<const classad::Ad*> fillBerths(std::vector<Berth>& berths, const classad::Ad& job,
                                           std::size_t nodes, const classad::Context& context) {
  std::vector<const classad::Ad*> taken;
  for (Berth& berth : berths) {
    if (taken.size() == nodes) break;
    if (berth.nodes == 0 || !classad::evaluateAttribute("Requirements", job, berth.slot, context).isTrue())
      continue;
    const std::size_t count = std::min(berth.nodes, nodes - taken.size());
    berth.nodes -= count;
    taken.insert(taken.end(), count, berth.slot);
  }
  return taken;
}

bool couldEverRun(const ParallelCluster& cluster, std::vector<Berth> all, const classad::Context& context) {
  return std::ranges::all_of(cluster, [&](const ParallelPart& part) {
    return fillBerths(all, part.ad, part.plan.nodes, context).size() == part.plan.nodes;
  });
}

// True if every node has a slot in sight, in which case those slots are spoken for.
bool planCluster(ParallelCluster& cluster, DedicatedSlots& slots, const classad::Context& context) {
  std::vector<Berth> idleClaims = slots.idleClaims;
  std::vector<Berth> others = slots.others;
  bool complete = true;
  for (ParallelPart& part : cluster) {
    ParallelPlan& plan = part.plan;
    for (const classad::Ad* slot : fillBerths(idleClaims, part.ad, plan.nodes - plan.held, context))
      part.claims.push_back(nameOf(*slot));
    plan.held += part.claims.size();
    plan.found = fillBerths(others, part.ad, plan.nodes - plan.held, context).size();
    complete &= plan.held + plan.found == plan.nodes && plan.nodes <= slots.cores;
  }

  for (ParallelPart& part : cluster) {
    part.plan.asked = complete && part.plan.found > 0;
    if (complete) continue;
    part.claims.clear();
    part.refusal = {IdleReason::ParallelTooFewSlots};
  }
  if (complete) {
    slots.idleClaims = std::move(idleClaims);
    slots.others = std::move(others);
  }
  return complete;
}

}  // namespace

std::size_t nodesOf(const classad::Ad& job) {
  return static_cast<std::size_t>(
      std::clamp<std::int64_t>(integerIn(job, "MaxHosts").value_or(1), 1, kMaxParallelNodes));
}

bool isDedicatedScheduler(std::string_view submitter) { return submitter.starts_with(kDedicatedPrefix); }

std::string dedicatedSchedulerOf(const classad::Ad& job, const std::vector<classad::Ad>& slots) {
  if (std::optional<std::string> own = stringIn(job, "Scheduler")) return *own;
  const std::string schedd = scheddOf(job);
  if (!schedd.empty()) return cat(kDedicatedPrefix, schedd);
  for (const classad::Ad& slot : slots) {
    std::string named = stringIn(slot, "DedicatedScheduler").value_or("");
    if (isDedicatedScheduler(named)) return named;
  }
  return cat(kDedicatedPrefix, "localhost");
}

classad::Ad nodeRequest(const classad::Ad& job, const std::string& scheduler) {
  using classad::Expr;
  const auto compare = [&scheduler](std::string_view attribute, classad::Op op) {
    return Expr::binary(op, Expr::attribute(attribute, classad::Scope::Target),
                        Expr::literal(classad::Value::string(scheduler)));
  };
  std::vector<Expr> terms{compare("DedicatedScheduler", classad::Op::Equal),
                          compare("RemoteOwner", classad::Op::IsNot)};
  if (Expr own = job.find("Requirements")) terms.push_back(std::move(own));
  return classad::AdBuilder(job)
      .setString("Scheduler", scheduler)
      .setInteger("MinHosts", 1)
      .setInteger("MaxHosts", 1)
      .setInteger("CurrentHosts", 0)
      .set("Requirements", classad::chain(classad::Op::And, terms))
      .build();
}

void planParallelJobs(const std::string& scheduler, std::vector<ParallelCluster>& clusters,
                      const std::vector<classad::Ad>& slots, bool fifo, const classad::Context& context) {
  DedicatedSlots sorted = sortSlots(scheduler, slots);
  std::optional<std::string> blocker;
  for (ParallelCluster& cluster : clusters) {
    for (ParallelPart& part : cluster) {
      part.plan.slots = sorted.all.size();
      part.plan.overlooked = sorted.overlooked;
      if (blocker) part.refusal = {IdleReason::ParallelQueued, *blocker};
    }
    if (blocker || planCluster(cluster, sorted, context)) continue;
    // A job that could run if every slot were free holds up those behind it.
    if (fifo && couldEverRun(cluster, sorted.all, context)) blocker = idOf(cluster.front().ad).text();
  }
}

}  // namespace condor_policy::negotiator
