#include "explain/cycle/summary.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/negotiator/accountant.h"
#include "engine/negotiator/ads.h"
#include "engine/source/text.h"
#include "explain/cycle/idle_reasons.h"
#include "explain/cycle/machines.h"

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

class Summariser {
 public:
  Summariser(const simulate::Snapshot& snapshot, const simulate::Simulation& simulation,
             std::optional<std::size_t> onlyJob)
      : snapshot_(snapshot), simulation_(simulation), onlyJob_(onlyJob), names_(nameJobs(snapshot.jobs)) {
    for (const negotiator::IdleJob& idle : simulation.idle) waiting_.insert(idle.job);
  }

  Summary summary() const {
    Summary summary{.version = simulation_.policy.version,
                    .cycles = simulation_.cycles,
                    .waitingJobs = simulation_.waitingJobs,
                    .startedJobs = countStartedJobs(),
                    .evictions = evictions(),
                    .idle = idleGroups(),
                    .machines = measureMachines(simulation_),
                    .submitters = submitters(),
                    .groups = simulation_.groups};
    if (simulation_.submittersTied) {
      summary.assumptions.emplace_back(
          "submitters of equal priority and usage go in the order of their first jobs; in a real pool it is "
          "chance");
    }
    if (onlyJob_) summary.onlyJob = names_[*onlyJob_];
    for (const negotiator::Match& match : simulation_.matches) {
      if (isShown(match.job)) summary.matches.push_back({names_[match.job], match});
    }
    for (const simulate::Start& start : simulation_.starts) {
      if (isShown(start.job))
        summary.starts.push_back({names_[start.job], start, !waiting_.contains(start.job)});
    }
    std::erase_if(summary.groups, [](const negotiator::GroupStanding& group) {
      return group.quota <= 0 && group.demand <= 0;
    });
    return summary;
  }

 private:
  bool isShown(std::size_t job) const { return !onlyJob_ || job == *onlyJob_; }

  // A victim that starts again elsewhere was not one of the idle jobs.
  std::size_t countStartedJobs() const {
    std::set<std::size_t> started;
    for (const simulate::Start& start : simulation_.starts) {
      if (negotiator::isIdle(snapshot_.jobs[start.job]) && !waiting_.contains(start.job))
        started.insert(start.job);
    }
    for (const std::size_t job : snapshot_.placedFirst) started.erase(job);
    return started.size();
  }

  std::vector<EvictionRow> evictions() const {
    std::vector<EvictionRow> rows;
    for (const simulate::Eviction& eviction : simulation_.evictions) {
      const negotiator::Match& cause = simulation_.matches[eviction.match];
      if (!isShown(cause.job) && eviction.job != onlyJob_) continue;
      rows.push_back({cause.cycle, eviction.job ? names_[*eviction.job] : eviction.jobId, eviction.submitter,
                      eviction.slot, names_[cause.job], cause.kind, eviction.times});
    }
    return rows;
  }

  std::vector<IdleGroup> idleGroups() const {
    std::vector<std::pair<negotiator::JobId, const negotiator::IdleJob*>> byId;
    for (const negotiator::IdleJob& idle : simulation_.idle) {
      if (isShown(idle.job)) byId.emplace_back(negotiator::idOf(snapshot_.jobs[idle.job]), &idle);
    }
    std::sort(byId.begin(), byId.end());

    std::vector<IdleGroup> groups;
    std::map<std::string, std::size_t> places;
    for (const auto& [id, idle] : byId) {
      const std::string why = describeIdleReason(*idle, simulation_);
      const auto [place, isNew] = places.try_emplace(why, groups.size());
      if (isNew) groups.push_back({idle->reason, why});
      IdleGroup& group = groups[place->second];
      ++group.count;
      group.jobsBySubmitter[negotiator::submitterOf(snapshot_.jobs[idle->job])].push_back(names_[idle->job]);
    }
    std::stable_sort(groups.begin(), groups.end(),
                     [](const IdleGroup& a, const IdleGroup& b) { return a.count > b.count; });
    return groups;
  }

  std::vector<SubmitterTally> submitters() const {
    std::map<std::string, SubmitterTally> tallies;
    for (const classad::Ad& slot : simulation_.slotsBefore) {
      if (negotiator::hasJob(slot)) ++tallies[negotiator::claimantOf(slot).value_or("")].running;
    }
    for (const simulate::Start& start : simulation_.starts)
      ++tallies[negotiator::submitterOf(snapshot_.jobs[start.job])].started;
    for (const simulate::Eviction& eviction : simulation_.evictions) ++tallies[eviction.submitter].evicted;
    for (const negotiator::IdleJob& idle : simulation_.idle)
      ++tallies[negotiator::submitterOf(snapshot_.jobs[idle.job])].idle;

    negotiator::Accountant accountant(simulation_.policy, snapshot_.priorities);
    std::vector<SubmitterTally> rows;
    for (auto& [name, tally] : tallies) {
      const negotiator::Account& account = accountant[accountant.accountOf(name)];
      tally.name = name;
      tally.priority = account.priority;
      tally.priorityAssumed = account.priorityAssumed;
      rows.push_back(std::move(tally));
    }
    std::stable_sort(rows.begin(), rows.end(), [](const SubmitterTally& a, const SubmitterTally& b) {
      return a.priority < b.priority;
    });
    return rows;
  }

  const simulate::Snapshot& snapshot_;
  const simulate::Simulation& simulation_;
  std::optional<std::size_t> onlyJob_;
  std::vector<std::string> names_;
  std::set<std::size_t> waiting_;
};

}  // namespace

Summary summarise(const simulate::Snapshot& snapshot, const simulate::Simulation& simulation,
                  std::optional<std::size_t> onlyJob) {
  return Summariser(snapshot, simulation, onlyJob).summary();
}

}  // namespace condor_policy::cycle
