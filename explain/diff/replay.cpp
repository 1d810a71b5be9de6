#include "explain/diff/replay.h"

#include <map>

#include "engine/negotiator/ads.h"
#include "engine/source/collections.h"

namespace condor_policy::diff {
namespace {

// By index among the jobs.
std::map<std::size_t, Fate> startsOf(const simulate::Simulation& simulation) {
  std::map<std::size_t, Fate> fates;
  // A job that must wait for a victim to retire has its slot all the same.
  std::map<std::string, std::string> machines;
  for (const classad::Ad& slot : simulation.slotsBefore)
    machines[negotiator::nameOf(slot)] = negotiator::machineOf(slot);
  for (const negotiator::Match& match : simulation.matches) {
    if (match.victims.empty() || !simulation.outcomeOf(match.job)) continue;
    fates.try_emplace(match.job, Fate{FateKind::Starts, machines[match.slot], true});
  }
  for (const simulate::Start& start : simulation.starts)
    fates.try_emplace(start.job, Fate{FateKind::Starts, start.machine});
  for (const negotiator::IdleJob& idle : simulation.idle) {
    if (idle.reason != negotiator::IdleReason::AwaitingRetirement &&
        idle.reason != negotiator::IdleReason::Evicted)
      fates.erase(idle.job);
  }
  return fates;
}

}  // namespace

Result<pool::Pool> withChangedPolicy(const pool::Pool& pool, const pool::Host* HostPair::*side,
                                     const Difference& difference) {
  std::vector<pool::Override> overrides;
  for (const ValueChange& change : difference.values) {
    if (!change.isInSlotAds) continue;
    for (const HostPair& pair : difference.hosts) {
      if (!hasItem(change.hosts, pair.name())) continue;
      overrides.push_back({(pair.*side)->name(), change.knob, cat("$(", change.knob, ")")});
    }
  }
  return pool.with(overrides);
}

Replay compareCycles(const Cycles& cycles, const simulate::Snapshot& snapshot) {
  std::map<std::size_t, Fate> before = startsOf(cycles.before);
  std::map<std::size_t, Fate> after = startsOf(cycles.after);
  Replay replay{cycles.after.waitingJobs, before.size(), after.size(), cycles.before.evictions.size(),
                cycles.after.evictions.size()};
  for (std::size_t index = 0; index < snapshot.jobs.size(); ++index) {
    if (before[index] == after[index]) continue;
    const classad::Ad& job = snapshot.jobs[index];
    replay.placedDifferently.push_back(
        {negotiator::idOf(job).text(), negotiator::submitterOf(job), before[index], after[index]});
  }

  std::map<std::pair<std::string, std::string>, ChangedJob> victims;
  for (const auto& [simulation, side] :
       {std::pair(&cycles.before, &ChangedJob::before), {&cycles.after, &ChangedJob::after}}) {
    for (const simulate::Eviction& eviction : simulation->evictions) {
      const std::string& name = eviction.jobId.empty() ? eviction.slot : eviction.jobId;
      const Fate spared{FateKind::KeepsRunning};
      ChangedJob& victim =
          victims
              .try_emplace({name, eviction.submitter}, ChangedJob{name, eviction.submitter, spared, spared})
              .first->second;
      victim.*side = {FateKind::IsEvicted, negotiator::machineOf(eviction.ad)};
    }
  }
  for (auto& [key, victim] : victims) {
    if (victim.before.kind != victim.after.kind) replay.evictedDifferently.push_back(std::move(victim));
  }
  return replay;
}

}  // namespace condor_policy::diff
