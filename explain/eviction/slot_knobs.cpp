#include "explain/eviction/slot_knobs.h"

#include <optional>
#include <vector>

#include "engine/classad/evaluate.h"
#include "engine/history/log_text.h"
#include "engine/source/text.h"
#include "engine/startd/slot_config.h"

namespace condor_policy::eviction {
namespace {

constexpr std::int64_t kMostSlotTypes = 100;

// Slots are numbered through the types in order. A type's own prefix tells it without counting.
int typeOfSlot(const pool::Daemon& daemon, std::string_view prefix, int id) {
  std::vector<int> named;
  int counted = 0;
  std::optional<std::int64_t> slotsBefore = 0;
  const std::int64_t types =
      std::min(parseInteger(daemon.knob("MAX_SLOT_TYPES").text()).value_or(10), kMostSlotTypes);
  for (int type = 1; type <= types; ++type) {
    const pool::Knob& knob = daemon.knob(cat("NUM_SLOTS_TYPE_", type));
    if (!knob.isSet()) continue;
    const std::optional<std::int64_t> count =
        knob.expansion().restsOnHardware() ? std::nullopt : classad::evaluate(knob.expr()).toInteger();
    if (count <= 0 && count) continue;
    if (equalsIgnoreCase(startd::slotNameOf(daemon, {type, id}), cat(prefix, id))) named.push_back(type);
    if (slotsBefore && count && *slotsBefore < id && id - *slotsBefore <= *count) counted = type;
    slotsBefore =
        slotsBefore && count && *count < INT32_MAX ? std::optional(*slotsBefore + *count) : std::nullopt;
  }
  return named.size() == 1 ? named.front() : counted;
}

}  // namespace

const pool::Knob& knobOfSlot(const pool::Daemon& startd, std::string_view slot, const classad::Ad* recorded,
                             std::string_view name) {
  // "slot2" of "slot2_17@node1".
  const std::string_view local = history::localSlotName(slot);
  const std::size_t digits = std::min(local.find_first_of("0123456789"), local.size());
  const int id = history::leadingNumber(local.substr(digits)).value_or(1);
  const classad::Ad identity =
      recorded != nullptr
          ? *recorded
          : classad::AdBuilder()
                .setInteger("SlotID", id)
                .setInteger("SlotTypeID",
                            typeOfSlot(startd, local.empty() ? "slot" : local.substr(0, digits), id))
                .build();
  const pool::Knob* knob = startd::knobBehind(startd, identity, name);
  return knob != nullptr ? *knob : startd.knob(name);
}

}  // namespace condor_policy::eviction
