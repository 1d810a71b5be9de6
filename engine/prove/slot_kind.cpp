#include "engine/prove/slot_kind.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <set>
#include <tuple>

#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/facts/attribute_lives.h"
#include "engine/facts/policy.h"
#include "engine/prove/workable_plan.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"
#include "engine/startd/claim.h"
#include "engine/startd/machine_resources.h"
#include "engine/startd/slots.h"

namespace condor_policy::prove {
namespace {

// The startd works these out from its config, with no knob of their own.
constexpr std::string_view kComposedAttributes[] = {"Requirements", "WithinResourceLimits",
                                                    "MachineResources", "PslotRollupInformation"};

bool isOpen(const pool::Daemon& startd, const startd::MachineResource& resource) {
  return resource.assumed ||
         (!resource.knob.empty() && startd.knob(resource.knob).expansion().restsOnHardware());
}

std::vector<SlotResource> resourcesOf(const pool::Daemon& startd, const startd::SlotPlan& stated,
                                      const startd::SlotPlan& plan, const startd::PlannedSlot& slot) {
  const startd::SlotType& type = *plan.findType(slot.type);
  const std::string typeKnob = cat("SLOT_TYPE_", slot.type);
  const bool typeIsOpen = startd.knob(typeKnob).expansion().restsOnHardware();
  std::vector<SlotResource> resources;
  for (std::size_t index = 0; index < std::min(plan.resources.size(), stated.resources.size()); ++index) {
    if (index == startd::kSwap) continue;
    const startd::MachineResource& whole = stated.resources[index];
    const startd::Share share = index < type.shares.size() ? type.shares[index] : startd::Share();
    SlotResource& resource = resources.emplace_back(SlotResource{whole.name, {}, {}, whole.span, whole.knob});
    const bool oneCoreEach = index == startd::kCpus && plan.defaultLayout && !slot.partitionable;
    const bool isStated = share.kind == startd::ShareKind::Amount || oneCoreEach;
    // An equal share depends on how many slots there are, and that may depend on the cores.
    const bool sharersAreOpen =
        share.kind == startd::ShareKind::Automatic && plan.slots.size() > 1 &&
        isOpen(startd, stated.resources[startd::kCpus]) &&
        (plan.defaultLayout || startd.knob(cat("NUM_SLOTS_TYPE_", slot.type)).expansion().restsOnHardware());
    if (!isOpen(startd, whole)) resource.machineTotal = whole.total;
    if (!typeIsOpen && (isStated || (resource.machineTotal && !sharersAreOpen)))
      resource.amount = slot.amounts[index];
    if (share.span && (isStated || !whole.span)) {
      resource.span = share.span;
      resource.knob = typeKnob;
    }
  }
  return resources;
}

bool countFollowsCores(const pool::Daemon& startd, const startd::SlotPlan& plan) {
  if (startd.knob("NUM_SLOTS").expansion().restsOnHardware()) return true;
  if (plan.defaultLayout && plan.hasStatic()) return isOpen(startd, plan.resources[startd::kCpus]);
  return std::ranges::any_of(plan.types, [&startd](const startd::SlotType& type) {
    return startd.knob(cat("NUM_SLOTS_TYPE_", type.id)).expansion().restsOnHardware();
  });
}

// Some of what the startd finds out about its machine follows from its config. Hosts are told apart by it
// only if their policy reads it.
void addSettledTraits(const pool::Daemon& startd, SlotKind& kind) {
  NameSet read = kind.namesBehind({"Start", "Rank", "PREEMPT", "MaxJobRetirementTime"});
  // Nearly every job reads these.
  read.insert({"Arch", "OpSys"});
  const auto settle = [&](std::string_view name, const pool::Knob& knob, const classad::Value& value) {
    if (read.contains(name) && !kind.attributes.has(name) && knob.grounds().areFirm())
      kind.attributes = kind.attributes.with(name, value);
  };
  for (const auto& [name, knobName] : {std::pair("UidDomain", "UID_DOMAIN"),
                                       {"FileSystemDomain", "FILESYSTEM_DOMAIN"},
                                       {"Arch", "ARCH"},
                                       {"OpSys", "OPSYS"}}) {
    const pool::Knob& knob = startd.knob(knobName);
    if (knob.isSet() && !knob.isDefault() && knob.isKnown())
      settle(name, knob, classad::Value::string(knob.text()));
  }
  if (const pool::Knob& local = startd.knob("IS_LOCAL_STARTD"); !local.isSet() || local.boolean())
    settle("IsLocalStartd", local, classad::Value::boolean(local.boolean() == true));
  if (const pool::Knob& type = startd.knob("VM_TYPE"); !type.isSet())
    settle("HasVM", type, classad::Value::boolean(false));
  if (const pool::Knob& runs = startd.knob("RunBenchmarks");
      runs.isSet() && runs.expr().literal().isFalse()) {
    for (const char* name : {"Mips", "KFlops"}) settle(name, runs, classad::Value::undefined());
  }
}

// `stated` is the plan for the hardware as far as it is known; `plan` has enough of whatever is not.
SlotKind describeSlot(const pool::Daemon& startd, const startd::SlotPlan& stated,
                      const std::shared_ptr<const startd::SlotPlan>& plan, const startd::PlannedSlot& slot) {
  const startd::SlotIdentity identity{slot.type, slot.id};
  SlotKind kind{.startd = &startd,
                .hosts = {startd.host().name()},
                .plan = plan,
                .planned = slot,
                .ids = {slot.id},
                .idsAreOpen = countFollowsCores(startd, stated),
                .partitionable = slot.partitionable,
                .backfill = plan->findType(slot.type)->backfill,
                .resources = resourcesOf(startd, stated, *plan, slot),
                .configured = startd::configuredAttributes(startd, identity),
                .claimRules = startd::ClaimRules::of(startd, identity),
                .published = startd::PublishedNames(startd)};
  const std::vector<startd::Share>& shares = plan->findType(slot.type)->shares;
  kind.isWholeMachine = plan->slots.size() == 1 && std::ranges::all_of(shares, [](const auto& share) {
                          return share.kind == startd::ShareKind::Automatic ||
                                 (share.kind == startd::ShareKind::Fraction && share.value == 1);
                        });

  startd::SlotPlan alone = *plan;
  alone.slots = {slot};
  const classad::Ad ad = startd::makeSlots(startd, alone, {startd.host().name()}).front();
  classad::AdBuilder attributes;
  for (const std::string_view name : kComposedAttributes) {
    if (const classad::Expr expr = ad.find(name)) attributes.set(name, expr);
  }
  kind.attributes = attributes.setAll(kind.claimRules.configured).setInteger("SlotTypeID", slot.type).build();
  addSettledTraits(startd, kind);
  kind.hasConsumptionPolicy = kind.attributes.has("ConsumptionCpus");
  return kind;
}

// What the slot's Requirements read, but for the built-in test of the job's size.
NameSet namesInClauses(const SlotKind& kind) {
  std::vector<std::string> clauses = classad::referencedNames(kind.attributes.find("Requirements"));
  if (kind.knobOf("WithinResourceLimits") == nullptr) std::erase(clauses, "WithinResourceLimits");
  return kind.namesBehind(clauses);
}

bool hasOwnRounding(const SlotKind& kind) {
  return std::ranges::any_of(kind.claimRules.roundings, [&kind](const auto& rounding) {
    return !startd::knobForType(*kind.startd, kind.planned.type, "MODIFY_REQUEST_EXPR_" + rounding.attribute)
                .isDefault();
  });
}

// The numbers in names such as SLOT2_HasScratch, whatever the slots' prefix.
std::set<std::int64_t> idsInKnobs(const pool::Daemon& startd) {
  std::set<std::int64_t> ids;
  for (const std::string& assigned : startd.config().assignedNames()) {
    for (const std::string_view word : splitAny(assigned, "_")) {
      const std::size_t digits = word.find_last_not_of("0123456789") + 1;
      if (const auto id = parseInteger(word.substr(digits)); id && digits > 0) ids.insert(*id);
    }
  }
  return ids;
}

// The n of each SLOT<n>_ knob, under any prefix that the slots have.
std::set<int> idsWithSettings(const pool::Daemon& startd, const startd::SlotPlan& plan) {
  std::set<int> ids;
  for (const std::int64_t id : idsInKnobs(startd)) {
    if (id < 1 || id > startd::kMaxSlotsPerMachine) continue;
    for (const startd::SlotType& type : plan.types) {
      const std::string prefix = startd::slotNameOf(startd, {type.id, static_cast<int>(id)}) + '_';
      if (!startd::assignedKnobs(startd, prefix).empty()) ids.insert(static_cast<int>(id));
    }
  }
  return ids;
}

void doubtLayout(const pool::Daemon& startd, const startd::SlotPlan& stated, const startd::SlotPlan& plan,
                 SlotKinds& result) {
  for (const std::string& name : stated.unknownKnobs)
    result.doubts.push_back(
        {startd.knob(name).valueSpan(), cat(name, " is not known, so neither are the slots")});
  result.isStandIn = plan.unknownKnobs.size() > stated.unknownKnobs.size();
  if (result.isStandIn || std::ranges::any_of(plan.slots, &startd::PlannedSlot::broken)) {
    result.doubts.push_back(
        {plan.problems.empty() ? Span() : plan.problems.front().span,
         cat("the slots of ", startd.host().name(), " cannot be made",
             plan.problems.empty() ? ": its config gives it none" : ": " + plan.problems.front().message)});
  }
  if (plan.slots.size() > startd::kMaxSlotsPerMachine) {
    result.isStandIn = true;
    result.doubts.push_back({{},
                             cat(startd.host().name(), " has more than ", startd::kMaxSlotsPerMachine,
                                 " slots, which is the limit for one machine")});
  }
}

}  // namespace

const pool::Knob* SlotKind::knobOf(std::string_view attribute) const {
  const auto* found =
      firstThat(configured, [&](const auto& each) { return equalsIgnoreCase(each.name, attribute); });
  return found == nullptr ? nullptr : found->knob;
}

NameSet SlotKind::namesBehind(const std::vector<std::string>& names) const {
  NameSet all = negotiator::withOwnReferences(attributes, {names.begin(), names.end()});
  for (const std::string& name : NameSet(all)) all.merge(namesIn(attributes.find(name)));
  return all;
}

classad::Ad SlotKind::asPublished(const classad::Ad& slot) const {
  classad::AdBuilder ad(slot);
  for (const startd::SlotAttribute& attribute : configured) {
    if (!attribute.published) ad.remove(attribute.name);
  }
  return ad.build();
}

std::vector<startd::ClaimRules::Rounding> SlotKind::roundingsThatMatter() const {
  const NameSet read = namesInClauses(*this);
  std::vector<startd::ClaimRules::Rounding> roundings = claimRules.roundings;
  if (claimRules.mustRound || hasOwnRounding(*this)) return roundings;
  std::erase_if(roundings, [&read](const startd::ClaimRules::Rounding& rounding) {
    const std::string resource = rounding.attribute.substr(std::string_view("Request").size());
    return !read.contains(rounding.attribute) && !read.contains(resource) &&
           !read.contains("TotalSlot" + resource);
  });
  return roundings;
}

bool SlotKind::mayBeSmallerThanAsked() const {
  return partitionable && knobOf("WithinResourceLimits") != nullptr && hasOwnRounding(*this);
}

bool SlotKind::mayRefuseClaim() const {
  if (partitionable && (claimRules.mustRound || hasConsumptionPolicy || hasOwnRounding(*this))) return true;
  const NameSet read = namesInClauses(*this);
  if (!knobOf("IsOwner")->isDefault() || (partitionable && read.contains("Name"))) return true;
  const auto isRead = [&read](const auto& name) { return read.contains(name); };
  const auto changesByClaim = [this](const std::string& name) {
    using enum facts::SlotLife;
    const facts::SlotLife life = facts::slotLifeOf(name, startd->version());
    const bool stays = life == Custom || life == Steady || life == Probed || life == Measured ||
                       (life == Unlisted && attributes.has(name));
    return !stays || published.isKeptByStartd(name) || facts::isListedIn("SlotType TotalSlot*", name) ||
           facts::isListedIn(facts::kAddedToRequests, name) ||
           facts::jobLifeOf(name, startd->version()) == facts::JobLife::WrittenAtStart;
  };
  return std::ranges::any_of(read, changesByClaim) || std::ranges::any_of(claimRules.jobAttributes, isRead) ||
         std::ranges::any_of(
             resources, [&](const SlotResource& resource) { return partitionable && isRead(resource.name); });
}

std::string SlotKind::fingerprint() const {
  std::string text =
      cat(startd->version().text(), classad::toLongForm(attributes), join(claimRules.jobAttributes, " "),
          published.fingerprint(), startd->knob("HIBERNATE_CHECK_INTERVAL").text(),
          startd->knob("ENABLE_BACKFILL").text());
  for (const bool flag : {idsAreOpen, partitionable, backfill, isWholeMachine, claimRules.mustRound})
    text += flag ? 'y' : 'n';
  for (const SlotResource& resource : resources)
    text += cat(resource.name, resource.amount.value_or(-1), '/', resource.ceiling.value_or(-1), '/',
                resource.machineTotal.value_or(-1));
  for (const startd::ClaimRules::Rounding& rounding : claimRules.roundings)
    text += classad::unparse(rounding.expr);
  for (const startd::SlotAttribute& attribute : configured) {
    if (attribute.knob == nullptr) continue;
    // Two holes look alike once they are parsed.
    if (!attribute.knob->grounds().areFirm()) text += cat(attribute.name, attribute.knob->text());
    if (!attribute.published) text += attribute.name;
  }
  return text;
}

NameSet namesIn(const classad::Expr& expr) {
  const std::vector<std::string> names = classad::referencedNames(expr);
  return {names.begin(), names.end()};
}

bool copiesFromJob(const startd::ClaimRules& rules, std::string_view name) {
  return std::ranges::any_of(rules.jobAttributes,
                             [name](const auto& one) { return equalsIgnoreCase(one, name); });
}

bool isTakenFromJob(std::string_view name) {
  const std::optional<facts::PolicyName> policy = facts::findPolicyExpression(name);
  return policy && policy->expression->keeping == facts::PolicyExpression::Keeping::Private &&
         policy->expression->target == facts::AdRole::Job;
}

double asAdvertised(double real) {
  std::array<char, 32> text{};
  const auto written = std::to_chars(text.begin(), text.end(), real, std::chars_format::scientific, 15);
  std::from_chars(text.data(), written.ptr, real);
  return real;
}

SlotKinds slotKindsOf(const pool::Daemon& startd, MachineSizes sizes) {
  const startd::SlotPlan stated = startd::planSlots(startd, statedHardware(startd.host()));
  const auto plan = std::make_shared<const startd::SlotPlan>(workablePlan(startd, stated));
  SlotKinds result;
  doubtLayout(startd, stated, *plan, result);
  const std::set<std::int64_t> singledOut = idsInKnobs(startd);
  // By a slot's type, its size and any id that a knob names, and by what comes of those.
  std::map<std::tuple<int, std::vector<double>, int>, std::size_t> byIdentity;
  std::map<std::string, std::size_t> byFingerprint;
  for (const startd::PlannedSlot& slot : plan->slots) {
    if (slot.broken) continue;
    const auto [place, isNew] =
        byIdentity.try_emplace({slot.type, slot.amounts, singledOut.contains(slot.id) ? slot.id : 0});
    if (isNew) {
      SlotKind kind = describeSlot(startd, stated, plan, slot);
      kind.ids.clear();
      const std::string fingerprint = plan->slots.size() > 1 ? kind.fingerprint() : "";
      place->second = byFingerprint.try_emplace(fingerprint, result.kinds.size()).first->second;
      if (place->second == result.kinds.size()) result.kinds.push_back(std::move(kind));
    }
    result.kinds[place->second].ids.push_back(slot.id);
  }
  if (sizes == MachineSizes::Assumed || result.kinds.empty() || !result.kinds.front().idsAreOpen)
    return result;

  // A slot of any type may come to have an id for which the config has settings.
  std::set<int> ids = idsWithSettings(startd, *plan);
  if (!ids.empty()) ids.insert(*ids.rbegin() + 1);
  const int firstType = result.kinds.front().planned.type;
  std::map<int, startd::PlannedSlot> byType;
  for (SlotKind& kind : result.kinds) {
    byType.try_emplace(kind.planned.type, kind.planned);
    if (kind.planned.type != firstType) kind.leastId = 1;
  }
  for (auto [type, slot] : byType) {
    for (const int id : ids) {
      slot.id = id;
      SlotKind kind = describeSlot(startd, stated, plan, slot);
      if (byFingerprint.try_emplace(kind.fingerprint(), result.kinds.size()).second)
        result.kinds.push_back(std::move(kind));
    }
  }
  return result;
}

}  // namespace condor_policy::prove
