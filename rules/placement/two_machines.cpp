#include "rules/placement/two_machines.h"

#include "engine/synth/clock.h"

namespace condor_policy::rules {

std::optional<TwoMachines> compareMachines(const scene::Manager& manager, const scene::SlotKind& kind,
                                           const classad::Ad& first, const classad::Ad& second) {
  const auto alike = [](const classad::Ad& slot, std::string_view machine) {
    // Only a machine can tell its speed, but these two have the same.
    return classad::AdBuilder(scene::onMachine(scene::openToAll(slot), machine))
        .setReal("Rank", 0)
        .setInteger("KFlops", 1'500'000)
        .setInteger("Mips", 25'000)
        .build();
  };
  const match::Choice choice =
      match::chooseSlot(manager.policy(), kind.plainJob(), {alike(first, "first"), alike(second, "second")},
                        {}, synth::kDefaultNow);
  if (choice.ranking.size() != 2) return std::nullopt;
  const match::SlotVerdict& one = choice.verdicts.front();
  const match::SlotVerdict& other = choice.verdicts.back();
  const std::optional<match::Key> key = match::decidingKey(one.keys, other.keys);
  if (key && (one.keys.unknown[*key] || other.keys.unknown[*key])) return std::nullopt;
  return TwoMachines{one, other, key, key && choice.winner() == &one};
}

}  // namespace condor_policy::rules
