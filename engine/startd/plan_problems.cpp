#include "engine/startd/plan_problems.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "engine/pool/host.h"
#include "engine/startd/machine_resources.h"

namespace condor_policy::startd {
namespace {

constexpr std::string_view kTypePrefix = "SLOT_TYPE_";

const pool::Knob& countKnobOf(const pool::Daemon& startd, std::int64_t type) {
  return startd.knob(cat("NUM_SLOTS_TYPE_", type));
}

std::string slotsInWords(std::int64_t count) {
  return counted(static_cast<std::size_t>(std::max<std::int64_t>(0, count)), "slot");
}

std::optional<PlanProblem> findIgnoredTotal(const pool::Daemon& startd, const SlotPlan& plan) {
  const pool::Knob& total = startd.knob("NUM_SLOTS");
  const std::optional<std::int64_t> wanted = total.isWritten() ? total.integer() : std::nullopt;
  if (!wanted || !plan.known() || plan.types.empty() || plan.findType(0) != nullptr) return std::nullopt;

  PlanProblem problem{.kind = PlanProblemKind::CountIgnored,
                      .knob = total.name(),
                      .span = total.valueSpan(),
                      .consequence = "once any slot type has a count, the startd does not read NUM_SLOTS",
                      .remedy = "delete NUM_SLOTS, and set the number of slots with NUM_SLOTS_TYPE_<n>",
                      .restsOn = {&total}};
  std::int64_t made = 0;
  bool bySize = false;
  for (const SlotType& type : plan.types) {
    const pool::Knob& count = countKnobOf(startd, type.id);
    made += type.count;
    bySize |= count.expansion().restsOnHardware();
    problem.restsOn.push_back(&count);
    const std::string number = count.expansion().restsOnHardware() ? "its count" : slotsInWords(type.count);
    problem.related.push_back({type.countSpan, cat("type ", type.id, " gets ", number, " here")});
  }
  if (made == *wanted) return std::nullopt;
  problem.message = bySize ? "NUM_SLOTS is ignored: the number of slots follows the size of the machine"
                           : cat("NUM_SLOTS is ignored: the machine gets ", slotsInWords(made),
                                 total.expansion().restsOnHardware() ? "" : cat(", not ", *wanted));
  return problem;
}

std::string whatIsMadeInstead(const SlotPlan& plan) {
  const SlotType* type = plan.findType(0);
  if (type == nullptr) return "only the types that have a count get slots";
  if (plan.defaultLayout && !type->partitionable)
    return "the machine gets one static slot for each core instead";
  return cat("the machine gets ",
             counted(static_cast<std::size_t>(type->count),
                     type->partitionable ? "partitionable slot" : "static slot"),
             type->count > 1 ? " of equal size" : " with all its resources", " instead");
}

// `knob` is the type's definition, or failing that its _PARTITIONABLE.
std::optional<PlanProblem> findUnusedType(const pool::Daemon& startd, const SlotPlan& plan, std::int64_t type,
                                          const pool::Knob& knob) {
  const pool::Knob& count = countKnobOf(startd, type);
  const pool::Knob& limit = startd.knob("MAX_SLOT_TYPES");
  PlanProblem problem{.kind = PlanProblemKind::TypeWithoutCount,
                      .knob = knob.name(),
                      .span = knob.nameSpan(),
                      .consequence = plan.known() ? whatIsMadeInstead(plan) : "",
                      .restsOn = {&knob, &count}};
  // A count that is written and empty switches the type off, as 0 does.
  if (!count.isSet() && !count.isWritten()) {
    problem.message =
        cat(knob.name(), " has no effect: without ", count.name(), " there is no slot of that type");
    problem.remedy = cat("set ", count.name(), " to the number of such slots");
    return problem;
  }
  if (!(count.integer() > 0) || type <= limit.integer().value_or(type)) return std::nullopt;
  problem.message = cat(knob.name(), " has no effect: the startd reads only types 1 to ", limit.text());
  problem.remedy = cat("set MAX_SLOT_TYPES = ", type);
  problem.restsOn.push_back(&limit);
  return problem;
}

std::string resourceInWords(const SlotPlan& plan, std::size_t resource) {
  if (resource == kCpus) return "cores";
  return resource < kFirstCustomResource ? toLower(plan.resources[resource].name)
                                         : plan.resources[resource].name;
}

std::string percent(double fraction) { return cat(std::round(fraction * 1000) / 10, "%"); }

std::string shortageInWords(const SlotPlan& plan, const Shortage& shortage) {
  const MachineResource& resource = plan.resources[shortage.resource];
  const std::string what = resourceInWords(plan, shortage.resource);
  const std::string all = describeAmount(plan, shortage.resource, resource.total);
  double fraction = 0;
  for (const SlotType& type : plan.types) {
    const Share& share = type.shares[shortage.resource];
    if (type.refused || type.backfill != plan.types[shortage.type].backfill) continue;
    if (share.kind == ShareKind::Fraction) fraction += share.value * type.count;
  }
  if (fraction > 1.0001) return cat("their shares of the ", what, " add up to ", percent(fraction));
  if (fraction > 0.9999 && (shortage.automatic > 0 || resource.assumed)) {
    return cat("shares take 100% of the ", what, ", and type ", plan.types[shortage.type].id,
               " needs some too");
  }
  const std::string asked = describeAmount(plan, shortage.resource, shortage.asked);
  const std::string machine = resource.assumed ? cat("a machine with ", all) : cat("the machine's ", all);
  const std::string has = cat(resource.assumed ? "it is taken to have " : "it has ", all);
  if (shortage.asked > resource.total) return cat("they ask for ", asked, ", and ", has);
  if (shortage.asked == 0) return cat(slotsInWords(shortage.automatic), " cannot share ", machine);
  return cat("they take ", asked, " of ", machine, ", which leaves too little for ",
             counted(static_cast<std::size_t>(shortage.automatic), "more slot"));
}

}  // namespace

void noteIgnoredCounts(const pool::Daemon& startd, SlotPlan& plan) {
  if (auto problem = findIgnoredTotal(startd, plan)) plan.problems.push_back(*std::move(problem));
  std::set<std::int64_t> types;
  for (const std::string& name : assignedKnobs(startd, kTypePrefix)) {
    const std::string_view rest = std::string_view(name).substr(kTypePrefix.size());
    if (const std::int64_t type = parseInteger(textBefore(rest, "_")).value_or(0); type > 0)
      types.insert(type);
  }
  for (const std::int64_t type : types) {
    for (const char* suffix : {"", "_PARTITIONABLE"}) {
      const pool::Knob& knob = startd.knob(cat(kTypePrefix, type, suffix));
      if (!knob.isWritten() || !knob.isSet() || knob.expansion().setting.conditional) continue;
      if (auto problem = findUnusedType(startd, plan, type, knob))
        plan.problems.push_back(*std::move(problem));
      break;
    }
  }
}

PlanProblem describeShortage(const pool::Daemon& startd, const SlotPlan& plan, const Shortage& shortage) {
  const MachineResource& resource = plan.resources[shortage.resource];
  const SlotType& guilty = plan.types[shortage.type];
  const Span share = guilty.shares[shortage.resource].span;
  const std::string total = shortage.resource == kCpus     ? "NUM_CPUS"
                            : shortage.resource == kMemory ? "MEMORY"
                                                           : resource.knob;
  PlanProblem problem{.kind = PlanProblemKind::Overcommitted,
                      .knob = share            ? cat(kTypePrefix, guilty.id)
                              : guilty.id == 0 ? "NUM_SLOTS"
                                               : cat("NUM_SLOTS_TYPE_", guilty.id),
                      .span = share ? share : guilty.countSpan,
                      .message = "the slots do not fit the machine: " + shortageInWords(plan, shortage),
                      .remedy = "make the slots fewer or smaller",
                      .needsAssumedSize = resource.assumed,
                      .resource = shortage.resource};
  bool anyAmount = false;
  for (const SlotType& type : plan.types) {
    if (type.refused || type.backfill != guilty.backfill) continue;
    const pool::Knob& count = type.id == 0 ? startd.knob("NUM_SLOTS") : countKnobOf(startd, type.id);
    const pool::Knob& definition = startd.knob(cat(kTypePrefix, type.id));
    problem.restsOn.insert(problem.restsOn.end(), {&count, &definition});
    problem.needsAssumedSize |=
        count.expansion().restsOnHardware() || definition.expansion().restsOnHardware();
    const Share& own = type.shares[shortage.resource];
    anyAmount |= own.kind != ShareKind::Fraction;
    const std::string each = own.kind == ShareKind::Automatic ? "a part of what is left"
                             : own.kind == ShareKind::Fraction
                                 ? percent(own.value)
                                 : describeAmount(plan, shortage.resource, own.value);
    if (type.countSpan == problem.span) continue;
    problem.related.push_back({type.countSpan, cat("type ", type.id, " has ", slotsInWords(type.count),
                                                   " with ", each, type.count > 1 ? " each" : "")});
  }
  if (!total.empty()) problem.restsOn.push_back(&startd.knob(total));
  if (resource.span) problem.related.push_back({resource.span, cat(resource.knob, " gives the total")});
  if (anyAmount && !total.empty() && !resource.assumed) problem.remedy += ", or raise " + total;
  return problem;
}

std::string describeAmount(const SlotPlan& plan, std::size_t resource, double amount) {
  amount = std::round(amount * 100) / 100;
  if (resource == kCpus) return cat(amount, amount == 1 ? " core" : " cores");
  if (resource >= kFirstCustomResource) return cat(amount, " ", plan.resources[resource].name);
  const std::array units = {" KiB", " MiB", " GiB", " TiB"};
  std::size_t unit = resource == kMemory ? 1 : 0;
  for (amount = std::round(amount); unit + 1 < units.size() && amount > 0 && std::fmod(amount, 1024) == 0;
       ++unit)
    amount /= 1024;
  return cat(amount, units[unit], " of ", toLower(plan.resources[resource].name));
}

}  // namespace condor_policy::startd
