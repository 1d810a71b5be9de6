#include "rules/placement/two_machines.h"

#include "engine/startd/clock.h"

namespace condor_policy::rules {

std::optional<TwoMachines> compareMachines(const prove::Negotiator& manager, const prove::SampleSlot& kind,
                                           const classad::Ad& first, const classad::Ad& second) {
  const auto alike = [](const classad::Ad& slot, std::string_view machine) {
    // Only a machine can tell its speed, but these two have the same.
    return classad::AdBuilder(prove::onMachine(prove::openToAll(slot), machine))
        .setReal("Rank", 0)
        .setInteger("KFlops", 1'500'000)
        .setInteger("Mips", 25'000)
        .build();
  };
  const negotiator::Choice choice =
      negotiator::chooseSlot(manager.policy(), kind.plainJob(),
                             {alike(first, "first"), alike(second, "second")}, {}, startd::kDefaultNow);
  if (choice.ranking.size() != 2) return std::nullopt;
  const negotiator::SlotVerdict& one = choice.verdicts.front();
  const negotiator::SlotVerdict& other = choice.verdicts.back();
  const std::optional<negotiator::Key> key = negotiator::decidingKey(one.keys, other.keys);
  if (key && (one.keys.unknown[*key] || other.keys.unknown[*key])) return std::nullopt;
  return TwoMachines{one, other, key, key && choice.winner() == &one};
}

}  // namespace condor_policy::rules
