#include "engine/startd/slot_config.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/pool/host.h"
#include "engine/source/text.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/machine_resources.h"
#include "engine/startd/requirements_clauses.h"

namespace condor_policy::startd {
namespace {

// An expression that the startd reads unasked.
struct PolicyKnob {
  std::string_view attribute;
  bool published = false;
  // What stands if the knob is empty.
  std::string_view fallback = {};
  // The knob's other spelling, which counts if the first is not set.
  std::string_view alias = {};
};

constexpr std::array kPolicyKnobs = std::to_array<PolicyKnob>({
    {"Start", true, "true"},
    {"Rank", true, "0.0"},
    {"MaxJobRetirementTime", true, "0"},
    {"MachineMaxVacateTime", true},
    {"CpuBusy", true, "false", "CPU_BUSY"},
    {"Unhibernate", true, "MY.MachineLastMatchTime =!= undefined"},
    {"WithinResourceLimits", true},
    {"IsOwner", false, "(START =?= false)", "IS_OWNER"},
    {"SUSPEND", false, "false"},
    {"CONTINUE", false, "true"},
    {"PREEMPT", false, "false"},
    {"KILL", false, "false"},
    {"WANT_SUSPEND", false, "false"},
    {"WANT_VACATE", false, "true"},
    {"WANT_HOLD", false, "false"},
    {"WANT_HOLD_REASON"},
    {"WANT_HOLD_SUBCODE"},
    {"CLAIM_WORKLIFE"},
    {"PERIODIC_CHECKPOINT"},
    {"RunBenchmarks"},
    {"SUSPEND_VANILLA"},
    {"CONTINUE_VANILLA"},
    {"PREEMPT_VANILLA"},
    {"KILL_VANILLA"},
    {"WANT_SUSPEND_VANILLA"},
    {"WANT_VACATE_VANILLA"},
    {"START_BACKFILL"},
    {"EVICT_BACKFILL"},
    {"FetchWorkDelay"},
    {"HIBERNATE"},
});

std::string defaultConsumption(std::string_view resource) {
  return cat("ifThenElse(TARGET.Request", resource, " =?= undefined, 0, TARGET.Request", resource, ")");
}

class AttributeGatherer {
 public:
  AttributeGatherer(const pool::Daemon& startd, SlotIdentity slot) : startd_(startd), slot_(slot) {}

  std::vector<SlotAttribute> gather() && {
    for (const PolicyKnob& policy : kPolicyKnobs) addPolicy(policy);
    for (SlotAttribute& clause : clauseAttributes(startd_, slot_.type)) put(std::move(clause));
    // The old list knows nothing of slots.
    addListed(startd_.knob("STARTD_EXPRS"), false);
    addListed(typed("STARTD_ATTRS"), true);
    if (&typed("STARTD_ATTRS") != &startd_.knob("STARTD_ATTRS"))
      addListed(startd_.knob("STARTD_ATTRS"), false);
    addListed(typed(cat(slotName(), "_STARTD_ATTRS")), true);
    addListed(typed("STARTD_LATCH_EXPRS"), true);
    addListed(typed("SYSTEM_STARTD_ATTRS"), true);
    addSlotWeight();
    addConsumptionPolicy();
    return std::move(attributes_);
  }

 private:
  const pool::Knob& typed(std::string_view name) const { return knobForType(startd_, slot_.type, name); }
  std::string slotName() const { return slotNameOf(startd_, slot_); }

  SlotAttribute* find(std::string_view name) {
    const auto found = positions_.find(name);
    return found == positions_.end() ? nullptr : &attributes_[found->second];
  }

  void put(SlotAttribute attribute) {
    if (SlotAttribute* earlier = find(attribute.name)) {
      attribute.name = earlier->name;
      *earlier = std::move(attribute);
    } else {
      positions_.emplace(attribute.name, attributes_.size());
      attributes_.push_back(std::move(attribute));
    }
  }

  void putOrDefault(std::string_view name, const pool::Knob& knob, std::string_view fallback,
                    bool published) {
    if (!knob.isSet() && fallback.empty()) return;
    classad::Expr expr = knob.expr();
    if (!knob.isSet()) {
      // It may hold the name of one of the site's resources.
      const auto parsed = classad::parse(fallback);
      expr = parsed ? *parsed : classad::Expr::unknown();
    }
    put({std::string(name), expr, &knob, published});
  }

  void addPolicy(const PolicyKnob& policy) {
    const bool isShouted = policy.attribute == "Start" || policy.attribute == "Rank";
    const std::string name = isShouted ? toUpper(policy.attribute) : std::string(policy.attribute);
    const pool::Knob* knob = &typed(name);
    // A type's value that is empty leaves the general one standing, except that START is then true.
    if (!knob->isSet() && name != "START") knob = &startd_.knob(name);
    if (!knob->isSet() && !policy.alias.empty()) knob = &startd_.knob(policy.alias);
    putOrDefault(policy.attribute, *knob, policy.fallback, policy.published);
  }

  void addListed(const pool::Knob& list, bool perSlot) {
    for (const std::string& name : list.list()) {
      const pool::Knob* knob = &startd_.knob(name);
      if (perSlot) {
        const pool::Knob& own = typed(cat(slotName(), "_", name));
        knob = own.isSet() ? &own : &typed(name);
      } else if (find(name) != nullptr && find(name)->listedIn != nullptr) {
        continue;
      }
      // A value that does not parse is logged and left out.
      const classad::ParseError* error = knob->parseError();
      if (!knob->isSet() || (error != nullptr && !error->holeMayBeCause)) continue;
      // START is put in last, whatever the lists say.
      if (!equalsIgnoreCase(name, "Start")) put({name, knob->expr(), knob, true, &list});
    }
  }

  void addSlotWeight() {
    const pool::Knob& weight = typed("SLOT_WEIGHT");
    putOrDefault("SlotWeight", weight.isSet() ? weight : typed("SlotWeight"), "Cpus", true);
  }

  void addConsumptionPolicy() {
    if (!hasConsumptionPolicy(startd_, slot_.type)) return;
    for (const MachineResource& resource : machineResources(startd_, hardwareOf(startd_, {}))) {
      const std::string& name = resource.name;
      if (name == "Swap") continue;
      putOrDefault("Consumption" + name, typed("CONSUMPTION_" + toUpper(name)), defaultConsumption(name),
                   true);
    }
  }

  const pool::Daemon& startd_;
  SlotIdentity slot_;
  std::vector<SlotAttribute> attributes_;
  std::unordered_map<std::string, std::size_t, HashIgnoreCase, EqualIgnoreCase> positions_;
};

}  // namespace

SlotIdentity SlotIdentity::of(const classad::Ad& slot) {
  const auto small = [&slot](classad::Name name, int otherwise) {
    // Older startds give a dynamic slot the negative of its parent's type.
    const std::int64_t number = std::clamp<std::int64_t>(integerIn(slot, name).value_or(otherwise),
                                                         -kMaxSlotsPerMachine, kMaxSlotsPerMachine);
    return static_cast<int>(number < 0 ? -number : number);
  };
  return {small("SlotTypeID", 0), small("SlotID", 1)};
}

std::vector<SlotAttribute> configuredAttributes(const pool::Daemon& startd, SlotIdentity slot) {
  return AttributeGatherer(startd, slot).gather();
}

const pool::Knob* knobBehind(const pool::Daemon& startd, const classad::Ad& slot,
                             std::string_view attribute) {
  for (const SlotAttribute& one : configuredAttributes(startd, SlotIdentity::of(slot))) {
    if (equalsIgnoreCase(one.name, attribute)) return one.knob;
  }
  return nullptr;
}

classad::Ad withPolicy(const pool::Daemon& startd, const classad::Ad& slot) {
  classad::AdBuilder ad(slot);
  for (const SlotAttribute& one : configuredAttributes(startd, SlotIdentity::of(slot))) {
    // What was recorded outranks the config.
    if (!slot.has(one.name)) ad.set(one.name, one.expr);
  }
  return ad.build();
}

std::string slotNameOf(const pool::Daemon& startd, SlotIdentity slot) {
  for (const std::string& name :
       {cat("SLOT_TYPE_", slot.type, "_NAME_PREFIX"), cat("STARTD_RESOURCE_PREFIX")}) {
    const pool::Knob& prefix = startd.knob(name);
    if (prefix.isSet() && prefix.isKnown()) return cat(prefix.text(), slot.id);
  }
  return cat("slot", slot.id);
}

bool isPartitionableType(const pool::Daemon& startd, int type) {
  const pool::Knob& knob = startd.knob(cat("SLOT_TYPE_", type, "_PARTITIONABLE"));
  const bool byDefault = type == 0 && startd.version() >= kPartitionableByDefault;
  return knob.isSet() ? knob.boolean().value_or(byDefault) : byDefault;
}

bool hasConsumptionPolicy(const pool::Daemon& startd, int type) {
  return isPartitionableType(startd, type) &&
         knobForType(startd, type, "CONSUMPTION_POLICY").boolean() == true;
}

const pool::Knob& knobForType(const pool::Daemon& startd, int type, std::string_view name) {
  const pool::Knob& own = startd.knob(cat("SLOT_TYPE_", type, "_", name));
  return own.expansion().setting.defined() ? own : startd.knob(name);
}

}  // namespace condor_policy::startd
