#include "engine/startd/allotment.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/source/collections.h"

namespace condor_policy::startd {
namespace {

// Three thirds are a whole.
constexpr double kRoundingSlack = 1e-9;

class Allotter {
 public:
  Allotter(SlotPlan& plan, bool separateDisks)
      : resources_(plan.resources), types_(plan.types), slots_(plan.slots), separateDisks_(separateDisks) {}

  std::vector<Shortage> run() && {
    // Backfill slots divide the whole machine a second time.
    left_[false] = left_[true] = mapEach(resources_, &MachineResource::total);
    for (std::size_t type = 0; type < types_.size(); ++type) {
      if (!types_[type].refused) addSlots(type);
    }
    for (const bool backfill : {false, true}) {
      for (std::size_t resource = 0; resource < resources_.size(); ++resource) divideRest(resource, backfill);
    }
    for (PlannedSlot& slot : slots_) roundAmounts(slot);
    return mapEach(firstShort_, [this](const auto& entry) { return shortageOf(entry.first, entry.second); });
  }

 private:
  bool isAutomatic(std::size_t type, std::size_t resource) const {
    return types_[type].shares[resource].kind == ShareKind::Automatic;
  }

  double amountOf(std::size_t type, std::size_t resource) const {
    if (isAutomatic(type, resource)) return 0;
    const Share& share = types_[type].shares[resource];
    const double amount = share.value * (share.kind == ShareKind::Fraction ? resources_[resource].total : 1);
    const bool needsOne = resource == kMemory || (resource == kCpus && !types_[type].fractionalCpus);
    return needsOne ? std::max(1.0, amount) : amount;
  }

  // What a slot takes from the others.
  double costOf(std::size_t type, std::size_t resource) const {
    const double amount = amountOf(type, resource);
    return (resource == kCpus && amount < 0.5) || (resource == kDisk && separateDisks_) ? 0 : amount;
  }

  void addSlots(std::size_t type) {
    std::vector<double>& left = left_[types_[type].backfill];
    for (int made = 0; made < types_[type].count; ++made) {
      PlannedSlot slot{static_cast<int>(slots_.size()) + 1, types_[type].id, types_[type].partitionable};
      for (std::size_t resource = 0; resource < resources_.size(); ++resource) {
        slot.amounts.push_back(amountOf(type, resource));
        if (costOf(type, resource) > left[resource] + resources_[resource].total * kRoundingSlack) {
          firstShort_.emplace(resource, type);
          slot.broken = true;
        }
      }
      if (slot.broken && made > 0) return;
      for (std::size_t resource = 0; resource < resources_.size(); ++resource) {
        left[resource] = std::max(0.0, left[resource] - costOf(type, resource));
      }
      typeOfSlot_.push_back(type);
      slots_.push_back(std::move(slot));
    }
  }

  void divideRest(std::size_t resource, bool backfill) {
    std::vector<std::size_t> takers;
    for (std::size_t slot = 0; slot < typeOfSlot_.size(); ++slot) {
      const std::size_t type = typeOfSlot_[slot];
      if (types_[type].backfill == backfill && isAutomatic(type, resource)) takers.push_back(slot);
    }
    double rest = left_[backfill][resource];
    auto waiting = static_cast<double>(takers.size());
    for (const std::size_t slot : takers) {
      double& amount = slots_[slot].amounts[resource];
      amount = rest / waiting;
      if (resource >= kFirstCustomResource) {
        // The first slots get one more, and the last may get none.
        amount = rest < 1 ? 0 : std::ceil(amount);
        rest -= amount;
        waiting -= 1;
      } else if (amount + kRoundingSlack < 1 &&
                 !(resource == kCpus && amount > 0 && types_[typeOfSlot_[slot]].fractionalCpus)) {
        firstShort_.emplace(resource, typeOfSlot_[slot]);
        slots_[slot].broken = true;
      }
    }
  }

  static void roundAmounts(PlannedSlot& slot) {
    for (std::size_t resource = 0; resource < slot.amounts.size(); ++resource) {
      double& amount = slot.amounts[resource];
      if (slot.broken) amount = 0;
      if (resource == kCpus && amount >= 1) {
        amount = std::floor(amount + 0.1);
      } else if (resource != kCpus) {
        amount = std::floor(amount * (1 + 1e-12));
      }
    }
  }

  Shortage shortageOf(std::size_t resource, std::size_t firstShort) const {
    Shortage shortage{resource, firstShort};
    for (std::size_t type = 0; type < types_.size(); ++type) {
      if (types_[type].refused || types_[type].backfill != types_[firstShort].backfill) continue;
      shortage.asked += costOf(type, resource) * types_[type].count;
      if (isAutomatic(type, resource)) shortage.automatic += types_[type].count;
    }
    return shortage;
  }

  const std::vector<MachineResource>& resources_;
  const std::vector<SlotType>& types_;
  std::vector<PlannedSlot>& slots_;
  bool separateDisks_;
  std::map<bool, std::vector<double>> left_;
  std::vector<std::size_t> typeOfSlot_;
  // By resource, the type.
  std::map<std::size_t, std::size_t> firstShort_;
};

}  // namespace

std::vector<Shortage> allot(SlotPlan& plan, bool separateDisks) {
  return Allotter(plan, separateDisks).run();
}

}  // namespace condor_policy::startd
