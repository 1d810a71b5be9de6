#include "explain/cycle/summary.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <utility>

#include "engine/negotiator/accountant.h"
#include "engine/negotiator/ads.h"
#include "engine/source/text.h"
#include "explain/cycle/idle_reasons.h"

namespace condor_policy::cycle {
namespace {

std::vector<std::string> nameJobs(const std::vector<classad::Ad>& jobs) {
  std::vector<std::string> names;
  std::map<std::string, std::size_t> uses;
  for (const classad::Ad& job : jobs) ++uses[names.emplace_back(negotiator::idOf(job).text())];
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    if (uses[names[index]] > 1) names[index] = cat(negotiator::scheddOf(jobs[index]), '#', names[index]);
  }
  return names;
}

std::vector<IdleGroup> groupIdleJobs(const simulate::Snapshot& snapshot,
                                     const simulate::Simulation& simulation,
                                     const std::vector<std::string>& names,
                                     std::optional<std::size_t> onlyJob) {
  std::vector<std::pair<negotiator::JobId, const negotiator::IdleJob*>> byId;
  for (const negotiator::IdleJob& idle : simulation.idle) {
    if (!onlyJob || idle.job == onlyJob) byId.emplace_back(negotiator::idOf(snapshot.jobs[idle.job]), &idle);
  }
  std::sort(byId.begin(), byId.end());

  std::vector<IdleGroup> groups;
  std::map<std::string, std::size_t> places;
  for (const auto& [id, idle] : byId) {
    const std::string why = describeIdleReason(*idle, simulation);
    const auto [place, isNew] = places.try_emplace(why, groups.size());
    if (isNew) groups.push_back({idle->reason, why});
    IdleGroup& group = groups[place->second];
    ++group.count;
    group.jobsBySubmitter[negotiator::submitterOf(snapshot.jobs[idle->job])].push_back(names[idle->job]);
  }
  std::ranges::stable_sort(groups, std::greater(), &IdleGroup::count);
  return groups;
}

std::vector<SubmitterTally> tallySubmitters(const simulate::Snapshot& snapshot,
                                            const simulate::Simulation& simulation) {
  std::map<std::string, SubmitterTally> tallies;
  for (const classad::Ad& slot : simulation.slotsBefore) {
    if (const auto submitter = negotiator::submitterOfJobOn(slot)) ++tallies[*submitter].running;
  }
  for (const simulate::Start& start : simulation.starts)
    ++tallies[negotiator::submitterOf(snapshot.jobs[start.job])].started;
  for (const simulate::Eviction& eviction : simulation.evictions) ++tallies[eviction.submitter].evicted;
  for (const negotiator::IdleJob& idle : simulation.idle)
    ++tallies[negotiator::submitterOf(snapshot.jobs[idle.job])].idle;

  negotiator::Accountant accountant(simulation.policy, snapshot.priorities);
  std::vector<SubmitterTally> rows;
  for (auto& [name, tally] : tallies) {
    const negotiator::Account& account = accountant[accountant.accountOf(name)];
    tally.name = name;
    tally.priority = account.priority;
    tally.priorityAssumed = account.priorityAssumed;
    rows.push_back(std::move(tally));
  }
  std::ranges::stable_sort(rows, {}, &SubmitterTally::priority);
  return rows;
}

}  // namespace

Summary summarise(const simulate::Snapshot& snapshot, const simulate::Simulation& simulation,
                  std::optional<std::size_t> onlyJob) {
  const std::vector<std::string> names = nameJobs(snapshot.jobs);
  const auto isInUse = [](const negotiator::GroupStanding& group) {
    return group.quota > 0 || group.demand > 0;
  };
  Summary summary{.version = simulation.policy.version,
                  .cycles = simulation.cycles,
                  .waitingJobs = simulation.waitingJobs,
                  .idle = groupIdleJobs(snapshot, simulation, names, onlyJob),
                  .machines = measureMachines(simulation),
                  .submitters = tallySubmitters(snapshot, simulation),
                  .groups = allThat(simulation.groups, isInUse)};
  if (simulation.submittersTied) {
    summary.assumptions.emplace_back(
        "submitters of equal priority and usage go in the order of their first jobs; in a real pool it is "
        "chance");
  }

  if (onlyJob) summary.onlyJob = names[*onlyJob];
  const auto isShown = [&onlyJob](std::size_t job) { return !onlyJob || job == *onlyJob; };
  for (const negotiator::Match& match : simulation.matches) {
    if (isShown(match.job)) summary.matches.push_back({names[match.job], match});
  }
  for (const simulate::Eviction& eviction : simulation.evictions) {
    const negotiator::Match& cause = simulation.matches[eviction.match];
    if (!isShown(cause.job) && eviction.job != onlyJob) continue;
    summary.evictions.push_back({cause.cycle, eviction.job ? names[*eviction.job] : eviction.jobId,
                                 eviction.submitter, eviction.slot, names[cause.job], cause.kind,
                                 eviction.times});
  }

  std::set<std::size_t> waiting;
  for (const negotiator::IdleJob& idle : simulation.idle) waiting.insert(idle.job);
  std::set<std::size_t> started;
  for (const simulate::Start& start : simulation.starts) {
    const bool runs = !waiting.contains(start.job);
    if (isShown(start.job)) summary.starts.push_back({names[start.job], start, runs});
    // A victim that starts again elsewhere was not one of the idle jobs.
    if (runs && negotiator::isIdle(snapshot.jobs[start.job])) started.insert(start.job);
  }
  for (const std::size_t job : snapshot.placedFirst) started.erase(job);
  summary.startedJobs = started.size();
  return summary;
}

}  // namespace condor_policy::cycle
