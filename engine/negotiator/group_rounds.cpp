#include "engine/negotiator/group_rounds.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace condor_policy::negotiator {
namespace {

// A quota far beyond any pool's size would otherwise be climbed one slot at a time.
constexpr double kMostSteps = 1e6;

class GroupRounds {
 public:
  GroupRounds(const Policy& policy, const Accountant& accountant, const std::vector<double>& demand,
              const classad::Context& context)
      : policy_(policy),
        groups_(policy.quotas.groups),
        accountant_(accountant),
        context_(context),
        quotas_(accountant.quotas()),
        requested_(demand) {
    for (GroupId id = 0; id < groups_.size(); ++id)
      standings_.push_back({.name = groups_[id].name, .demand = demand[id]});
  }

  std::vector<GroupStanding> run(const ServeGroup& serve) {
    for (std::int64_t round = 0; round < policy_.quotas.allocationRounds; ++round) {
      const std::vector<Allocation> allocations = allocateRound();
      if (round == 0) best_ = standings_;
      const std::uint64_t revision = accountant_.revision();
      const std::vector<double> requestedBefore = requested_;
      serveInSteps(serve);
      if (reviseRequests(allocations)) break;
      if (revision == accountant_.revision() && requested_ == requestedBefore && round > 0) break;
    }
    return best_;
  }

 private:
  std::vector<Allocation> allocateRound() {
    std::vector<Allocation> allocations =
        allocate(groups_, quotas_, requested_, !policy_.accounting.useSlotWeights);
    // The root keeps this quota, so from the second round on nearly all of the pool counts as surplus.
    if (policy_.quotas.anyRegroups) {
      allocations[kRootGroup].granted = quotas_[kRootGroup].own = quotas_[kRootGroup].subtree;
    }
    for (GroupId id = 0; id < groups_.size(); ++id) {
      GroupStanding& standing = standings_[id];
      standing.quota = quotas_[id].own;
      standing.allocated = allocations[id].granted;
      standing.usage = accountant_.groupUsage(id);
      standing.limit = 0;
    }
    return allocations;
  }

  double sortKeyOf(const GroupStanding& standing) const {
    const classad::Ad ad = classad::AdBuilder()
                               .setString("AccountingGroup", standing.name)
                               .setReal("GroupQuota", standing.quota)
                               .setReal("GroupResourcesAllocated", standing.allocated)
                               .setReal("GroupResourcesInUse", standing.usage)
                               .build();
    const classad::Expr& expr = policy_.quotas.sortExpr;
    const double key = expr ? classad::evaluate(expr, ad, nullptr, context_).toNumber().value_or(NAN) : NAN;
    return std::isnan(key) ? std::numeric_limits<float>::max() : key;
  }

  std::vector<GroupId> order() const {
    std::vector<GroupId> ids = groups_.breadthFirst();
    const std::vector<double> keys =
        mapEach(standings_, [this](const GroupStanding& one) { return sortKeyOf(one); });
    std::ranges::stable_sort(ids, {}, [&](GroupId id) {
      return std::pair(id == kRootGroup && policy_.quotas.anyRegroups, keys[id]);
    });
    return ids;
  }

  // With GROUP_QUOTA_ROUND_ROBIN_RATE, all limits rise together, the widest gap by that much at a time.
  void serveInSteps(const ServeGroup& serve) {
    double widestGap = 0;
    for (const GroupStanding& standing : standings_) {
      const double target = policy_.quotas.anyAcceptsSurplus ? standing.allocated : standing.quota;
      widestGap = std::max(widestGap, target - standing.usage);
    }
    const std::vector<GroupId> ids = order();
    const double rate = std::max(policy_.quotas.roundRobinRate, widestGap / kMostSteps);
    double step = 0;
    do {
      step = std::min(step + rate, widestGap);
      for (const GroupId id : ids) {
        GroupStanding& standing = standings_[id];
        const bool isFull = standing.usage >= standing.allocated && !policy_.considerPreemption;
        if (standing.allocated <= 0 || isFull) continue;
        standing.limit = limitOf(id, step, widestGap);
        if (standing.limit > best_[id].limit) best_[id] = standing;
        serve(id, standing);
      }
    } while (step < widestGap);
  }

  double limitOf(GroupId id, double step, double widestGap) const {
    const GroupStanding& standing = standings_[id];
    double limit = std::max(standing.allocated, standing.quota);
    if (const double gap = limit - standing.usage; gap > 0) {
      // The negotiator divides 0 by 0 here, and the group is left with rank preemptions only.
      if (widestGap <= 0) return 0;
      limit = std::min(limit, standing.usage + gap * (step / widestGap));
    }
    if (!policy_.accounting.useSlotWeights) limit = std::floor(limit);
    if (policy_.quotas.strict) limit = std::min(limit - standing.usage, roomAbove(id)) + standing.usage;
    return std::trunc(limit);
  }

  // What the group and its ancestors may still add, if they take no surplus.
  double roomAbove(GroupId id) const {
    double room = std::numeric_limits<double>::infinity();
    for (; id != kRootGroup; id = groups_[id].parent) {
      if (groups_[id].acceptsSurplus) continue;
      const double quota = groups_[id].isStatic ? groups_[id].quota : quotas_[id].subtree;
      room = std::min(room, std::max(0.0, quota - accountant_.subtreeUsage(id)));
    }
    return room;
  }

  // A group that did not fill its allocation asks for no more than it has. True if all were filled.
  bool reviseRequests(const std::vector<Allocation>& allocations) {
    double allocated = 0;
    double used = 0;
    for (const GroupId id : groups_.breadthFirst()) {
      const Allocation& allocation = allocations[id];
      const double usage = accountant_.groupUsage(id);
      allocated += allocation.granted;
      used += std::min(usage, allocation.granted);
      requested_[id] = usage < allocation.granted ? usage : allocation.unmet + allocation.granted;
    }
    return used >= allocated;
  }

  const Policy& policy_;
  const GroupTree& groups_;
  const Accountant& accountant_;
  classad::Context context_;
  std::vector<Quota> quotas_;
  std::vector<double> requested_;
  // Usage is that of the start of the round.
  std::vector<GroupStanding> standings_;
  std::vector<GroupStanding> best_;
};

}  // namespace

std::vector<GroupStanding> serveGroups(const Policy& policy, const Accountant& accountant,
                                       const std::vector<double>& demand, const classad::Context& context,
                                       const ServeGroup& serve) {
  return GroupRounds(policy, accountant, demand, context).run(serve);
}

}  // namespace condor_policy::negotiator
