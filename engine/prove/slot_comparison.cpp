#include "engine/prove/slot_comparison.h"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/classad/parser.h"
#include "engine/classad/walk.h"
#include "engine/facts/attribute_lives.h"
#include "engine/facts/attributes.h"
#include "engine/prove/folded_start.h"
#include "engine/prove/scenario.h"
#include "engine/simulate/unmodelled.h"
#include "engine/source/collections.h"
#include "engine/startd/machine_resources.h"
#include "engine/startd/policy.h"

namespace condor_policy::prove {
namespace {

using facts::AdRole;
using facts::PolicyExpression;

// One slot in any state, under each config, and any job.
class SlotComparison {
 public:
  SlotComparison(const SlotSide& before, const SlotSide& after, const PolicyExpression& policy,
                 classad::Expr value, CondorVersion version)
      : sides_{&before, &after},
        policy_(policy),
        value_(std::move(value)),
        version_(version),
        names_(before.readBy(value_)) {
    names_.merge(after.readBy(value_));
  }

  Equivalence run() {
    config::Grounds grounds;
    config::Grounds programs;
    for (const SlotSide* side : sides_) {
      for (const startd::SlotAttribute& attribute : side->configured) {
        if (!names_.contains(attribute.name)) continue;
        if (std::string obstacle = obstacleIn(*attribute.knob); !obstacle.empty())
          return notSettled(obstacle);
        if (negotiator::refersToItself(side->rules.configured, attribute.name))
          return notSettled(attribute.name + " refers to itself");
        grounds.add(attribute.knob->grounds());
      }
      for (const std::string& name : names_) {
        if (std::optional<config::Premise> program = side->published.programThatMaySet(name))
          programs.add(*std::move(program));
      }
    }
    Equivalence result = compare(CronAttributes::None);
    if (!result.isSame()) return result;
    if (!programs.areFirm() && !compare(CronAttributes::Any).isSame()) grounds.add(programs);
    return restingOn(grounds, result);
  }

 private:
  // The subjects. What reaches the slot from outside its config is in an ad of its own, which both sides
  // share.
  enum : solve::AdId { kBefore, kAfter, kOutside, kJob };

  void addSide(solve::Question& question, solve::AdId ad, CronAttributes cron) const {
    const SlotSide& side = *sides_[ad];
    solve::Subject& slot = question.subjects[ad];
    for (const std::string& name : names_) {
      const classad::Expr own = ownAttribute(name);
      const bool isSetByProgram = cron == CronAttributes::Any && side.published.programThatMaySet(name);
      const facts::SlotLife life = facts::slotLifeOf(name, version_, question.options.resources);
      // The claim writes its own over the job's or the config's.
      const bool isSetByClaim = slot.fixed.has(name) && facts::isWrittenByClaim(life);
      if (copiesFromJob(side.rules, name) && policy_.my == AdRole::BusySlot &&
          !facts::isWrittenByClaim(life) && !facts::isAlwaysWritten(life)) {
        question.deriveIfDefined(ad, name, {own, kJob});
      } else if (copiesFromJob(side.rules, name) || isSetByProgram || isSetByClaim ||
                 side.published.isKeptByStartd(name)) {
        question.subjects[kOutside].free.push_back(name);
        const classad::Expr configured = slot.fixed.find(name);
        const std::string source = configured ? "_Outside" + name : name;
        question.deriveIfDefined(ad, source, {own, kOutside});
        if (!configured) continue;
        slot.fixed = slot.fixed.with(name, classad::Expr::binary(classad::Op::Elvis, ownAttribute(source),
                                                                 classad::Expr::parentheses(configured)));
      } else if (!slot.fixed.has(name) && life == facts::SlotLife::Custom) {
        slot.absent.push_back(name);
      } else if (!slot.fixed.has(name) && !facts::findAttribute(name, version_, question.options.resources)) {
        question.subjects[kOutside].free.push_back(name);
        question.deriveIfDefined(ad, name, {own, kOutside});
      }
    }
  }

  Equivalence compare(CronAttributes cron) const {
    solve::Question question{{.version = version_}};
    for (const SlotSide* side : sides_) {
      question.add(solve::anySlot(side->rules.configured));
      addAll(question.options.resources, side->resources);
    }
    question.subjects[kAfter].sameAs = kBefore;
    question.add(solve::thisSlot({}));
    question.add(solve::anyJob());
    addSide(question, kBefore, cron);
    addSide(question, kAfter, cron);
    for (const auto& [flag, type] :
         {std::pair("PartitionableSlot", "Partitionable"), {"DynamicSlot", "Dynamic"}}) {
      if (!names_.contains(flag) || sides_[kBefore]->rules.configured.has(flag) ||
          sides_[kAfter]->rules.configured.has(flag))
        continue;
      question.require(modelSays(cat("isString(MY.SlotType) && MY.", flag, R"( =?= (MY.SlotType =?= ")", type,
                                     R"(" ? true : undefined))"),
                                 kBefore));
    }

    // An unclaimed slot has no job.
    std::vector<std::optional<solve::AdId>> targets = {kJob};
    if (policy_.target == AdRole::None) targets.clear();
    if (policy_.target == AdRole::None || policy_.name == "IS_OWNER" || policy_.name == "HIBERNATE")
      targets.emplace_back();
    for (const std::optional<solve::AdId> target : targets) {
      Equivalence result =
          compareTerms(question, policy_, {value_, kBefore, target}, {value_, kAfter, target});
      if (!result.isSame()) return result;
    }
    return Equivalence::same();
  }

  std::array<const SlotSide*, 2> sides_;
  const PolicyExpression& policy_;
  classad::Expr value_;
  CondorVersion version_;
  NameSet names_;
};

// A startd that takes jobs in other ways also asks START with no job, and takes UNDEFINED for true.
const pool::Knob* otherWayToStart(const pool::Daemon& startd) {
  const std::vector<simulate::UnmodelledKnob> knobs = simulate::unmodelledKnobs(startd, facts::kAdmitsJobs);
  return knobs.empty() ? nullptr : knobs.front().knob;
}

}  // namespace

std::string attributeOf(const facts::PolicyName& name) {
  return cat(name.expression->attributeName(), name.universe);
}

SlotSide::SlotSide(const pool::Daemon& startd, startd::SlotIdentity slot)
    : configured(startd::configuredAttributes(startd, slot)),
      rules(startd::ClaimRules::of(startd, slot)),
      published(startd) {
  rules.configured = rules.configured.with("SlotTypeID", classad::Value::integer(slot.type));
  rules.configured =
      rules.configured.with("Requirements", classad::parseBuiltIn("MY.Start && MY.WithinResourceLimits"));
  const std::vector<startd::MachineResource> all = startd::machineResources(startd, {});
  for (std::size_t index = startd::kFirstCustomResource; index < all.size(); ++index)
    resources.push_back(all[index].name);
}

NameSet SlotSide::readBy(const classad::Expr& expr) const {
  return negotiator::withOwnReferences(rules.configured, namesIn(expr));
}

NameSet SlotSide::readBy(const PolicyExpression& policy) const {
  return readBy(startd::effectiveValue(policy));
}

std::vector<const PolicyExpression*> SlotSide::usersOf(const facts::PolicyName& name) const {
  std::vector<const PolicyExpression*> users = {name.expression};
  for (const PolicyExpression& other : facts::allPolicyExpressions()) {
    const bool isInSlot = other.keeping != PolicyExpression::Keeping::NotInSlot;
    if (isInSlot && &other != name.expression && readBy(other).contains(attributeOf(name)))
      users.push_back(&other);
  }
  return users;
}

Equivalence SlotSides::compare(const PolicyExpression& policy, const classad::Expr& value) const {
  return SlotComparison(before, after, policy, value, version).run();
}

Equivalence SlotSides::compareWhole(PolicyExpression reader, const std::string& attribute) const {
  reader.use = facts::ResultUse::Value;
  reader.askedOnlyIf = {};
  return compare(reader, ownAttribute(attribute));
}

Equivalence SlotSides::compareCopies(const pool::Knob& list, const std::string& attribute) const {
  for (const std::string& copied : list.list()) {
    if (!after.readBy(classad::Expr::attribute(copied)).contains(attribute)) continue;
    if (!compareWhole({.my = AdRole::Slot, .target = AdRole::Job}, copied).isSame())
      return notSettled(list.name(), " copies the value of ", copied,
                        ", and what reads the copy may tell the two apart");
  }
  return Equivalence::same();
}

std::vector<SlotSides> slotsToCompare(const pool::Daemon& before, const pool::Daemon& after,
                                      std::optional<int> type) {
  std::set<startd::SlotIdentity> slots;
  const SlotKinds earlier = slotKindsOf(before, MachineSizes::Any);
  const SlotKinds later = slotKindsOf(after, MachineSizes::Any);
  for (const SlotKinds* side : {&earlier, &later}) {
    for (const SlotKind& kind : side->kinds) {
      slots.insert({kind.planned.type, kind.ids.front()});
      for (const SlotKind& other : earlier.kinds) {
        const auto shared = std::ranges::find_first_of(kind.ids, other.ids);
        if (shared != kind.ids.end()) slots.insert({kind.planned.type, *shared});
      }
    }
  }
  if (type) std::erase_if(slots, [type](startd::SlotIdentity slot) { return slot.type != type; });
  if (slots.empty()) slots.insert({type.value_or(0), 1});
  return mapEach(slots, [&](startd::SlotIdentity slot) {
    return SlotSides{{before, slot}, {after, slot}, slot.type, after.version()};
  });
}

bool readsByText(const classad::Expr& expr) {
  return classad::hasNode(expr, [](const classad::Expr& node) {
    const bool mayTakeName =
        (node.op() == classad::Op::Subscript || node.kind() == classad::Kind::Select) &&
        node.child(0).kind() == classad::Kind::Attribute &&
        facts::isListedIn("MY TARGET other self parent root toplevel", node.child(0).name());
    return node.isCall("eval") || node.isCall("unparse") || mayTakeName;
  });
}

Equivalence mayBeReadByText(const pool::Knob& reader) {
  return notSettled(reader.name(), " may read it in a way that is not modelled");
}

Equivalence compareInSlots(const facts::PolicyName& name, const pool::Daemon& before,
                           const pool::Daemon& after) {
  const std::string attribute = attributeOf(name);
  Equivalence all = Equivalence::same();
  for (const SlotSides& slot : slotsToCompare(before, after, name.slotType)) {
    for (const PolicyExpression* user : slot.after.usersOf(name)) {
      Equivalence result = slot.compare(*user, startd::effectiveValue(*user));
      if (result.differs() && user != name.expression)
        result.example += cat(", in ", user->name, ", which reads it");
      if (result.differs()) return result;
      if (!result.isSame()) all = std::move(result);
    }
    for (const startd::SlotAttribute& other : slot.after.configured) {
      if (readsByText(other.expr) && !equalsIgnoreCase(other.name, attribute))
        all = mayBeReadByText(*other.knob);
    }
    for (const char* list : kListsOfCopies) {
      if (all.isSame()) all = slot.compareCopies(startd::knobForType(after, slot.type, list), attribute);
    }
    for (const SlotSide* side : {&slot.before, &slot.after}) {
      if (!all.isSame() || !side->readBy(ownAttribute("Start")).contains(attribute)) continue;
      if (const std::optional<std::string> doubt = doubtAboutFolding(side->rules.configured))
        all = notSettled(*doubt);
    }
    const pool::Knob* const otherWay = name.expression->name == "START" ? otherWayToStart(after) : nullptr;
    if (all.isSame() && otherWay != nullptr && !slot.compareWhole({.my = AdRole::Slot}, attribute).isSame())
      all = notSettled("with ", otherWay->name(),
                       ", the startd may tell the two apart when it has no job to test");
  }
  return all;
}

}  // namespace condor_policy::prove
