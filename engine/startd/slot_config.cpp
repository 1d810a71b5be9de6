#include "engine/startd/slot_config.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/facts/attribute_lives.h"
#include "engine/facts/policy.h"
#include "engine/pool/host.h"
#include "engine/source/text.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/machine_resources.h"
#include "engine/startd/requirements_clauses.h"

namespace condor_policy::startd {
namespace {

// The startd publishes these afresh at each update, over whatever the config says.
bool isStartdsOwn(std::string_view name, CondorVersion version) {
  return facts::isListedIn("Start Requirements SlotID SlotTypeID SlotType", name) ||
         (facts::isAlwaysWritten(facts::slotLifeOf(name, version)) &&
          !facts::isListedIn("Mips KFlops", name));
}

std::string defaultConsumption(std::string_view resource) {
  return cat("ifThenElse(TARGET.Request", resource, " =?= undefined, 0, TARGET.Request", resource, ")");
}

class AttributeGatherer {
 public:
  AttributeGatherer(const pool::Daemon& startd, SlotIdentity slot) : startd_(startd), slot_(slot) {}

  std::vector<SlotAttribute> gather() && {
    for (const facts::PolicyExpression& policy : facts::allPolicyExpressions()) {
      if (policy.keeping != facts::PolicyExpression::Keeping::NotInSlot && policy.name != "SLOT_WEIGHT")
        addPolicy(policy);
    }
    for (SlotAttribute& clause : clauseAttributes(startd_, slot_.type)) put(std::move(clause));
    // The old list knows nothing of slots.
    addListed(startd_.knob("STARTD_EXPRS"), false);
    addListed(typed("STARTD_ATTRS"), true);
    if (&typed("STARTD_ATTRS") != &startd_.knob("STARTD_ATTRS"))
      addListed(startd_.knob("STARTD_ATTRS"), false);
    addListed(typed(cat(slotName(), "_STARTD_ATTRS")), true);
    addListed(typed("STARTD_LATCH_EXPRS"), true);
    addListed(typed("SYSTEM_STARTD_ATTRS"), true);
    const pool::Knob& weight = typed("SLOT_WEIGHT");
    putOrDefault("SlotWeight", weight.isSet() ? weight : typed("SlotWeight"), "Cpus", true);
    addConsumptionPolicy();
    return std::move(attributes_);
  }

 private:
  const pool::Knob& typed(std::string_view name) const { return knobForType(startd_, slot_.type, name); }
  // In a knob, the name ends at its first underscore, be that in the prefix.
  std::string slotName() const { return std::string(textBefore(slotNameOf(startd_, slot_), "_")); }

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

  void addPolicy(const facts::PolicyExpression& policy) {
    const std::string_view attribute = policy.attributeName();
    const bool published = policy.keeping == facts::PolicyExpression::Keeping::Published;
    const bool hasTwoNames = !equalsIgnoreCase(attribute, policy.name);
    const pool::Knob& knob = policyKnob(hasTwoNames ? attribute : policy.name);
    // The startd tries to parse a type's START even if it is empty.
    const bool isEmptyForType = policy.name == "START" && !knob.isSet() && &knob != &startd_.knob("START");
    if (isEmptyForType) return putOrDefault(attribute, knob, "error", published);
    putOrDefault(attribute, hasTwoNames && !knob.isSet() ? startd_.knob(policy.name) : knob,
                 policy.whenEmpty == "undefined" ? "" : policy.whenEmpty, published);
    // It does not read a _VM form from the config, although it looks for one in the ad.
    const std::string vanilla = cat(policy.name, "_VANILLA");
    if (policy.hasUniverseForms) putOrDefault(vanilla, policyKnob(vanilla), "", false);
  }

  // A type's value that is empty leaves the general one standing, but for START.
  const pool::Knob& policyKnob(std::string_view name) const {
    return typed(name).isSet() || name == "START" ? typed(name) : startd_.knob(name);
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
      if (!isStartdsOwn(name, startd_.version())) put({name, knob->expr(), knob, true, &list});
    }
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
  static constexpr classad::Name kType = "SlotTypeID";
  static constexpr classad::Name kId = "SlotID";
  return {small(kType, 0), small(kId, 1)};
}

std::vector<SlotAttribute> configuredAttributes(const pool::Daemon& startd, SlotIdentity slot) {
  return AttributeGatherer(startd, slot).gather();
}

bool mayConfigureSingleSlots(const pool::Daemon& startd) {
  return std::ranges::any_of(startd.config().assignedNames(), [](const std::string& assigned) {
    const std::string name = toUpper(assigned);
    constexpr std::string_view kSlot = "SLOT";
    for (std::size_t at = name.find(kSlot); at != std::string::npos; at = name.find(kSlot, at + 1)) {
      if (isDigit(name[at + kSlot.size()])) return true;
    }
    return name.ends_with("_NAME_PREFIX") || name.ends_with("STARTD_RESOURCE_PREFIX");
  });
}

const pool::Knob* knobBehind(const pool::Daemon& startd, const classad::Ad& slot,
                             std::string_view attribute) {
  for (const SlotAttribute& one : configuredAttributes(startd, SlotIdentity::of(slot))) {
    if (equalsIgnoreCase(one.name, attribute)) return one.knob;
  }
  return nullptr;
}

bool hasNoJobNetworking(const pool::Daemon& startd) {
  return startd.version() >= CondorVersion{24, 7} &&
         startd.host().viewAs("STARTER").knob("NO_JOB_NETWORKING").boolean() == true;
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
