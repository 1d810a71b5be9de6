// The outside of a cycle: who shares which pie, in what order, and how large each slice is.
#include "engine/negotiator/negotiation.h"

#include <algorithm>
#include <limits>
#include <unordered_set>

#include "engine/negotiator/group_rounds.h"

namespace condor_policy::negotiator {
namespace {

// The best priority first, and of equals the one that has least of its share.
std::pair<double, double> orderKeyOf(const Turn& slice) {
  const double due = slice.usage + slice.limit;
  return {slice.priority, due > 0 ? slice.usage / due : std::numeric_limits<float>::max()};
}

}  // namespace

Negotiation::Negotiation(Matchmaker& matchmaker, std::vector<Submitter*> submitters, CycleOptions options)
    : policy_(matchmaker.policy()),
      submitters_(std::move(submitters)),
      context_(matchmaker.context()),
      options_(options),
      accountant_(matchmaker.accountant()),
      matchmaker_(matchmaker) {
  matchmaker_.divideQuotas();
  bidders_.reserve(submitters_.size());
  for (const Submitter* submitter : submitters_) {
    Bidder& bidder = bidders_.emplace_back(
        Bidder{.account = accountant_.accountOf(submitter->name), .admitted = admits(*submitter)});
    if (!options.watchedJob) continue;
    for (const auto& [place, job] : submitter->queue.jobs()) {
      if (job.job != options.watchedJob) continue;
      bidder.watchedAutocluster = job.autocluster;
      ++bidder.watchedNodes;
    }
  }
  accountant_.beginMatches();
}

bool Negotiation::admits(const Submitter& submitter) const {
  if (!policy_.submitterConstraint) return true;
  const classad::Ad ad = classad::AdBuilder()
                             .setString("MyType", "Submitter")
                             .setString("Name", submitter.name)
                             .setString("ScheddName", submitter.schedd)
                             .setString("Machine", submitter.schedd.substr(submitter.schedd.rfind('@') + 1))
                             .setInteger("IdleJobs", static_cast<std::int64_t>(submitter.idleJobs))
                             .setInteger("RunningJobs", static_cast<std::int64_t>(submitter.runningJobs))
                             .build();
  return answerOf(classad::evaluate(policy_.submitterConstraint, ad, nullptr, context_)) != TestResult::No;
}

std::vector<Grant> Negotiation::run() {
  Roster everyone;
  for (std::size_t index = 0; index < bidders_.size(); ++index) {
    if (bidders_[index].admitted) everyone.push_back(index);
  }
  if (policy_.quotas.groups.hasQuotas()) {
    negotiateByGroup(everyone);
  } else {
    divideWithFloors({.size = matchmaker_.offers().poolSize().weight}, everyone);
  }
  return grants_;
}

void Negotiation::negotiateByGroup(const Roster& everyone) {
  const GroupTree& groups = policy_.quotas.groups;
  std::vector<Roster> rosters(groups.size());
  std::vector<double> demand(groups.size());
  for (const std::size_t index : everyone) {
    const Submitter& submitter = *submitters_[index];
    const GroupId group = accountOf(index).group;
    rosters[group].push_back(index);
    if (group != kRootGroup && groups[group].regroups) rosters[kRootGroup].push_back(index);
    demand[group] += policy_.quotas.weightedDemand
                         ? submitter.weight
                         : static_cast<double>(submitter.idleJobs + submitter.runningJobs);
  }

  const auto serve = [&](GroupId group, const GroupStanding& standing) {
    divideWithFloors({.group = group,
                      .standing = standing,
                      .capsUsage = group != kRootGroup || !policy_.quotas.anyRegroups,
                      .size = std::min(standing.limit, matchmaker_.offers().poolSize().weight)},
                     rosters[group]);
  };
  standings_ = serveGroups(policy_, accountant_, demand, context_, serve);
}

void Negotiation::divideWithFloors(Pie pie, Roster& roster) {
  Roster belowFloor =
      allThat(roster, [this](std::size_t index) { return accountOf(index).usage < accountOf(index).floor; });
  pie.floorRound = true;
  divide(pie, belowFloor);
  pie.floorRound = false;
  divide(pie, roster);
}

// Each spin shares the whole pie among those who still want more, so what one leaves goes to the others.
void Negotiation::divide(const Pie& pie, Roster& roster) {
  for (std::size_t number = 1; !roster.empty(); ++number) {
    Spin spin{.number = number, .allowsRankPreemption = number == 1 && policy_.considerPreemption};
    if (!spin.allowsRankPreemption && isGroupFull(pie)) return;
    matchmaker_.dropCandidates();
    if (!policy_.considerPreemption) {
      std::erase_if(roster, [this](std::size_t index) { return submitters_[index]->idleJobs == 0; });
    }
    measure(pie, roster, spin);
    if (!policy_.considerPreemption && spin.left <= 0) return;

    std::map<std::size_t, std::pair<double, double>> keys;
    std::map<std::pair<double, double>, std::size_t> rivals;
    for (const std::size_t index : roster) {
      keys[index] = orderKeyOf(sliceOf(index, pie, spin));
      if (submitters_[index]->idleJobs > 0) ++rivals[keys[index]];
    }
    if (number == 1) std::ranges::stable_sort(roster, {}, [&](std::size_t index) { return keys[index]; });

    const double leftAtStart = spin.left;
    const Roster order = roster;
    for (std::size_t position = 0; position < order.size(); ++position) {
      if (!spin.allowsRankPreemption && isGroupFull(pie)) break;
      const std::size_t index = order[position];
      Turn turn = sliceOf(index, pie, spin);
      turn.position = position + 1;
      turn.submitters = order.size();
      turn.orderTie = submitters_[index]->idleJobs > 0 && rivals[keys[index]] > 1;
      submittersTied_ |= turn.orderTie && number == 1;
      if (takeTurn(index, std::move(turn), pie, spin) == TurnEnd::Satisfied) std::erase(roster, index);
    }
    const bool moved = spin.left < leftAtStart || roster.size() < order.size();
    if (!moved || pie.floorRound || !matchmaker_.offers().anyOpen()) return;
  }
}

bool Negotiation::isGroupFull(const Pie& pie) const {
  return pie.capsUsage && accountant_.groupUsage(pie.group) >= pie.standing->limit;
}

void Negotiation::measure(const Pie& pie, const Roster& roster, Spin& spin) const {
  for (const std::size_t index : roster)
    spin.worstPriority = std::max(spin.worstPriority, accountOf(index).priority);
  // A submitter on several schedds has one share.
  std::unordered_set<AccountId> counted;
  for (const std::size_t index : roster) {
    const AccountId account = bidders_[index].account;
    if (counted.insert(account).second)
      spin.normalisation += spin.worstPriority / accountant_[account].priority;
  }
  spin.groupUsage = accountant_.groupUsage(pie.group);
  for (const std::size_t index : roster) spin.left += sliceOf(index, pie, spin).limit;
}

// Limits are compared with whole slots, so the order of this arithmetic, and its floats, are the
// negotiator's.
Turn Negotiation::sliceOf(std::size_t submitter, const Pie& pie, const Spin& spin) const {
  const Account& account = accountOf(submitter);
  Turn turn{.cycle = options_.cycle,
            .spin = spin.number,
            .floorRound = pie.floorRound,
            .regrouped = pie.group != account.group,
            .priority = account.priority,
            .priorityAssumed = account.priorityAssumed,
            .pie = pie.size,
            .share = spin.worstPriority / (account.priority * spin.normalisation),
            .usage = account.usage,
            .ceiling = account.ceiling,
            .group = pie.standing};
  turn.limit = policy_.accounting.ignorePriorities ? std::numeric_limits<double>::max()
                                                   : std::max(0.0, turn.share * pie.size - account.usage);
  turn.unclaimedLimit = turn.limit;
  if (pie.capsUsage) {
    const float room = static_cast<float>(pie.standing->limit) - static_cast<float>(spin.groupUsage);
    turn.unclaimedLimit = std::min<double>(turn.limit, std::max(room, 0.0F));
  }
  if (!policy_.considerPreemption) turn.limit = turn.unclaimedLimit;
  return turn;
}

std::vector<GroupStanding> Negotiation::groupStandings() const {
  std::vector<GroupStanding> standings = standings_;
  for (GroupId id = 0; id < standings.size(); ++id) standings[id].usage = accountant_.groupUsage(id);
  return standings;
}

}  // namespace condor_policy::negotiator
