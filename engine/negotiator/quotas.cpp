#include "engine/negotiator/quotas.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>

// The negotiator cuts these sums to whole numbers, so a result one rounding error below an integer
// costs a slot. The order of the arithmetic is therefore part of the behaviour.

namespace condor_policy::negotiator {
namespace {

// One of those among whom a group shares out surplus: a child's whole subtree, or the group itself.
struct Claimant {
  GroupId group = kRootGroup;
  double quota = 0;
  double wants = 0;
  double gets = 0;

  void give(double amount) {
    gets += amount;
    wants -= amount;
  }
};

// Surplus still to hand out, and the claimants' demand still to meet.
struct Pot {
  double surplus = 0;
  double wanted = 0;

  void spend(double amount) {
    surplus -= amount;
    wanted -= amount;
  }
};

enum class Sharing : std::uint8_t { Proportional, WholeSlots };

// Shares the pot in proportion to `weightOf`, and again whenever someone is full before it is empty.
template <typename Weight>
void shareByWeight(std::vector<Claimant>& claimants, Pot& pot, Weight weightOf) {
  while (pot.surplus > 0) {
    double totalWeight = 0;
    for (const Claimant& claimant : claimants) {
      if (claimant.wants > 0) totalWeight += weightOf(claimant);
    }
    if (totalWeight <= 0) return;

    bool someoneFilled = false;
    double given = 0;
    for (Claimant& claimant : claimants) {
      if (claimant.wants <= 0) continue;
      const double share = pot.surplus * (weightOf(claimant) / totalWeight);
      someoneFilled |= share > claimant.wants;
      const double amount = std::min(share, claimant.wants);
      claimant.give(amount);
      given += amount;
    }
    pot.spend(given);
    if (!someoneFilled || pot.surplus < 0) pot.surplus = 0;
  }
}

void shareProportionally(std::vector<Claimant>& claimants, Pot& pot) {
  if (pot.surplus >= pot.wanted) {
    for (Claimant& claimant : claimants) claimant.give(claimant.wants);
    pot.spend(pot.wanted);
    return;
  }
  shareByWeight(claimants, pot, [](const Claimant& claimant) { return claimant.quota; });
  // Groups without a quota get only what the others cannot use.
  shareByWeight(claimants, pot, [](const Claimant&) { return 1.0; });
}

void dealWholeSlots(std::vector<Claimant>& claimants, Pot& pot) {
  std::vector<Claimant*> queue;
  for (Claimant& claimant : claimants) {
    if (claimant.wants > 0) queue.push_back(&claimant);
  }
  std::ranges::stable_sort(queue, std::greater(),
                           [](const Claimant* one) { return std::pair(one->quota, one->wants); });

  auto waiting = static_cast<double>(queue.size());
  while (pot.surplus >= 1 && pot.wanted > 0 && !queue.empty()) {
    const double hand = waiting > 0 ? std::max(1.0, std::floor(pot.surplus / waiting)) : HUGE_VAL;
    waiting = 0;
    for (Claimant* claimant : queue) {
      const double amount = std::min(claimant->wants, hand);
      claimant->give(amount);
      pot.spend(amount);
      if (claimant->wants > 0) ++waiting;
      if (pot.surplus < hand) break;
    }
    std::erase_if(queue, [](const Claimant* claimant) { return claimant->wants <= 0; });
  }
}

class Allocator {
 public:
  Allocator(const GroupTree& groups, const std::vector<Quota>& quotas, const std::vector<double>& demand)
      : groups_(groups), quotas_(quotas), result_(groups.size()), wantedBelow_(groups.size()) {
    for (GroupId id = 0; id < groups.size(); ++id) result_[id].unmet = demand[id];
  }

  // Works up from the leaves. At each group, what it and its children cannot use is offered within
  // its subtree, and the rest is passed to its parent.
  void sweep(Sharing sharing) {
    std::vector<GroupId> order = groups_.breadthFirst();
    std::ranges::reverse(order);
    std::vector<double> passedUp(groups_.size());
    for (const GroupId id : order) {
      double surplus = sharing == Sharing::Proportional ? grantQuota(id) : takeBackFraction(id);
      wantedBelow_[id] = result_[id].unmet;
      for (const GroupId child : groups_[id].children) {
        surplus += passedUp[child];
        if (groups_[child].acceptsSurplus) wantedBelow_[id] += wantedBelow_[child];
      }
      passedUp[id] = groups_[id].children.empty() ? surplus : offer(id, surplus, sharing);
    }
  }

  const std::vector<Allocation>& result() const { return result_; }

 private:
  double grantQuota(GroupId id) {
    Allocation& own = result_[id];
    own.granted = std::min(own.unmet, quotas_[id].own);
    own.unmet -= own.granted;
    return quotas_[id].own - own.granted;
  }

  double takeBackFraction(GroupId id) {
    Allocation& own = result_[id];
    const double fraction = own.granted - std::floor(own.granted);
    own.granted = std::floor(own.granted);
    own.unmet = std::round(own.unmet + fraction);
    return fraction;
  }

  // Shares `surplus` between a group and its children, and returns what nobody wanted.
  double offer(GroupId id, double surplus, Sharing sharing) {
    if (surplus <= 0) return 0;
    if (wantedBelow_[id] <= 0) return surplus;

    std::vector<Claimant> claimants;
    for (const GroupId child : groups_[id].children) {
      if (!groups_[child].acceptsSurplus || wantedBelow_[child] <= 0) continue;
      claimants.push_back({child, quotas_[child].subtree, wantedBelow_[child], 0});
    }
    claimants.push_back({id, quotas_[id].own, std::max(0.0, result_[id].unmet), 0});

    Pot pot{surplus, wantedBelow_[id]};
    if (sharing == Sharing::Proportional) {
      shareProportionally(claimants, pot);
    } else {
      dealWholeSlots(claimants, pot);
    }

    for (const Claimant& claimant : claimants) {
      if (claimant.group != id) offer(claimant.group, claimant.gets, sharing);
    }
    result_[id].granted += claimants.back().gets;
    result_[id].unmet -= claimants.back().gets;
    wantedBelow_[id] = pot.wanted;
    return pot.surplus;
  }

  const GroupTree& groups_;
  const std::vector<Quota>& quotas_;
  std::vector<Allocation> result_;
  // The unmet demand of each group and of those below it that accept surplus.
  std::vector<double> wantedBelow_;
};

}  // namespace

std::vector<Quota> divideQuotas(const GroupTree& groups, double poolWeight, bool oversubscribe) {
  std::vector<Quota> quotas(groups.size());
  quotas[kRootGroup].subtree = std::max(0.0, poolWeight);
  for (const GroupId id : groups.breadthFirst()) {
    const double whole = quotas[id].subtree;
    if (whole <= 0) continue;

    double staticSum = 0;
    double dynamicSum = 0;
    for (const GroupId child : groups[id].children) {
      (groups[child].isStatic ? staticSum : dynamicSum) += groups[child].quota;
    }
    const double forStatic = oversubscribe ? staticSum : std::min(staticSum, whole);
    const double staticScale = staticSum > 0 ? forStatic / staticSum : 0;
    const double dynamicScale = std::max(0.0, whole - forStatic) / std::max(dynamicSum, 1.0);

    double handedDown = 0;
    for (const GroupId child : groups[id].children) {
      const Group& group = groups[child];
      quotas[child].subtree = group.quota * (group.isStatic ? staticScale : dynamicScale);
      handedDown += quotas[child].subtree;
    }
    const bool keepsAll = oversubscribe && id != kRootGroup;
    quotas[id].own = keepsAll ? whole : std::max(0.0, whole - handedDown);
  }
  return quotas;
}

std::vector<Allocation> allocate(const GroupTree& groups, const std::vector<Quota>& quotas,
                                 const std::vector<double>& demand, bool wholeSlots) {
  Allocator allocator(groups, quotas, demand);
  allocator.sweep(Sharing::Proportional);
  if (wholeSlots) allocator.sweep(Sharing::WholeSlots);
  return allocator.result();
}

}  // namespace condor_policy::negotiator
