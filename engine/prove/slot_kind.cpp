#include "engine/prove/slot_kind.h"

#include <algorithm>

#include "engine/source/text.h"
#include "engine/startd/claim.h"
#include "engine/startd/slots.h"

namespace condor_policy::prove {
namespace {

// The startd works these out from its config, with no knob of their own.
constexpr std::string_view kComposedAttributes[] = {"Requirements", "WithinResourceLimits",
                                                    "MachineResources", "PslotRollupInformation"};

startd::Hardware statedHardware(const pool::Host& host) {
  if (host.layout().machineSpec.empty()) return {};
  const auto spec = startd::parseMachineSpec("machine:" + host.layout().machineSpec);
  return spec ? spec->hardware : startd::Hardware();
}

bool isOpen(const pool::Daemon& startd, const startd::MachineResource& resource) {
  return resource.assumed ||
         (!resource.knob.empty() && startd.knob(resource.knob).expansion().restsOnHardware());
}

std::vector<SlotResource> resourcesOf(const pool::Daemon& startd, const startd::SlotPlan& plan,
                                      const startd::PlannedSlot& slot) {
  const startd::SlotType& type = *plan.findType(slot.type);
  const std::string typeKnob = cat("SLOT_TYPE_", slot.type);
  const bool typeIsOpen = startd.knob(typeKnob).expansion().restsOnHardware();
  std::vector<SlotResource> resources;
  for (std::size_t index = 0; index < plan.resources.size(); ++index) {
    if (index == startd::kSwap) continue;
    const startd::MachineResource& whole = plan.resources[index];
    const startd::Share& share = type.shares[index];
    SlotResource& resource = resources.emplace_back(SlotResource{whole.name, {}, {}, whole.span, whole.knob});
    const bool oneCoreEach = index == startd::kCpus && plan.defaultLayout && !slot.partitionable;
    const bool isStated = share.kind == startd::Share::Kind::Amount || oneCoreEach;
    // An equal share depends on how many slots there are, and that may depend on the cores.
    const bool sharersAreOpen =
        share.kind == startd::Share::Kind::Automatic && plan.slots.size() > 1 &&
        isOpen(startd, plan.resources[startd::kCpus]) &&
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
  return std::any_of(plan.types.begin(), plan.types.end(), [&startd](const startd::SlotType& type) {
    return startd.knob(cat("NUM_SLOTS_TYPE_", type.id)).expansion().restsOnHardware();
  });
}

// The GPU monitor publishes only standard attributes.
bool runsCronJobs(const pool::Daemon& startd) {
  const pool::Knob& list = startd.knob("STARTD_CRON_JOBLIST");
  const std::vector<std::string> jobs = list.list();
  return !list.isKnown() || std::any_of(jobs.begin(), jobs.end(), [](const std::string& job) {
    return !equalsIgnoreCase(job, "GPUs_MONITOR");
  });
}

SlotKind describeSlot(const pool::Daemon& startd, const startd::SlotPlan& plan,
                      const startd::PlannedSlot& slot, const classad::Ad& ad) {
  SlotKind kind{.startd = &startd,
                .hosts = {startd.host().name()},
                .type = slot.type,
                .ids = {slot.id},
                .idsAreOpen = countFollowsCores(startd, plan),
                .partitionable = slot.partitionable,
                .backfill = plan.findType(slot.type)->backfill,
                .runsCron = runsCronJobs(startd),
                .resources = resourcesOf(startd, plan, slot),
                .configured = startd::configuredAttributes(startd, {slot.type, slot.id}),
                .jobAttributes = startd::ClaimRules::of(startd, {slot.type, slot.id}).jobAttributes};
  const std::vector<startd::Share>& shares = plan.findType(slot.type)->shares;
  kind.isWholeMachine =
      plan.slots.size() == 1 && std::all_of(shares.begin(), shares.end(), [](const auto& share) {
        return share.kind == startd::Share::Kind::Automatic ||
               (share.kind == startd::Share::Kind::Fraction && share.value == 1);
      });
  classad::AdBuilder attributes;
  for (const std::string_view name : kComposedAttributes) {
    if (const classad::Expr expr = ad.find(name)) attributes.set(name, expr);
  }
  for (const startd::SlotAttribute& attribute : kind.configured)
    attributes.set(attribute.name, attribute.expr);
  kind.attributes = attributes.setInteger("SlotTypeID", slot.type).build();
  kind.hasConsumptionPolicy = kind.attributes.has("ConsumptionCpus");
  return kind;
}

}  // namespace

const pool::Knob* SlotKind::knobOf(std::string_view attribute) const {
  const auto found = std::find_if(
      configured.begin(), configured.end(),
      [attribute](const startd::SlotAttribute& each) { return equalsIgnoreCase(each.name, attribute); });
  return found == configured.end() ? nullptr : found->knob;
}

std::string SlotKind::fingerprint() const {
  std::string text = cat(startd->version().text(), classad::toLongForm(attributes), join(jobAttributes, " "));
  for (const bool flag : {idsAreOpen, partitionable, backfill, isWholeMachine, runsCron})
    text += flag ? 'y' : 'n';
  for (const SlotResource& resource : resources) {
    text += cat(resource.name, resource.amount.value_or(-1), '/', resource.machineTotal.value_or(-1));
  }
  for (const startd::SlotAttribute& attribute : configured) {
    if (attribute.knob == nullptr) continue;
    const config::Expansion& expansion = attribute.knob->expansion();
    if (!expansion.grounds.without(config::Premise::Kind::Hole).areFirm()) text += attribute.name;
  }
  return text;
}

SlotKinds slotKindsOf(const pool::Daemon& startd) {
  const startd::SlotPlan plan = startd::planSlots(startd, statedHardware(startd.host()));
  SlotKinds result;
  if (plan.slots.size() > startd::kMaxSlotsPerMachine) {
    result.doubts.push_back({{},
                             cat(startd.host().name(), " has more than ", startd::kMaxSlotsPerMachine,
                                 " slots, which is the limit for one machine")});
    return result;
  }
  for (const std::string& name : plan.unknownKnobs) {
    result.doubts.push_back(
        {startd.knob(name).valueSpan(), cat(name, " is not known, so neither are the slots")});
  }
  const auto isBroken = [](const startd::PlannedSlot& slot) { return slot.broken; };
  if (plan.slots.empty() || std::any_of(plan.slots.begin(), plan.slots.end(), isBroken)) {
    result.doubts.push_back({plan.problems.empty() ? Span() : plan.problems.front().span,
                             cat("the slots of ", startd.host().name(), " cannot be made",
                                 plan.problems.empty() ? "" : ": " + plan.problems.front().message)});
  }

  const std::vector<classad::Ad> ads = startd::makeSlots(startd, plan, {startd.host().name()});
  std::map<std::string, std::size_t> known;
  for (std::size_t index = 0; index < ads.size(); ++index) {
    if (plan.slots[index].broken) continue;
    SlotKind kind = describeSlot(startd, plan, plan.slots[index], ads[index]);
    const auto [entry, isNew] = known.emplace(kind.fingerprint(), result.kinds.size());
    if (isNew) {
      result.kinds.push_back(std::move(kind));
    } else {
      result.kinds[entry->second].ids.push_back(plan.slots[index].id);
    }
  }
  return result;
}

}  // namespace condor_policy::prove
