#include "engine/startd/partition.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <set>
#include <string_view>
#include <utility>

#include "engine/source/text.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/devices.h"

namespace condor_policy::startd {

using classad::Ad;
using classad::AdBuilder;
using classad::Context;
using classad::Expr;
using classad::Value;

namespace {

constexpr std::string_view kChildPrefix = "Child";

struct Portion {
  std::string resource;
  double amount = 0;
};

// The parent's attributes that may be Child<Attribute> lists.
std::vector<std::string_view> childListNames(const Ad& parent) {
  // Going through all its names is most of the cost of carving a slot that has no lists.
  if (!parent.has("ChildName") && !parent.has("ChildCpus") && !parent.has("ChildMemory") &&
      !parent.has("ChildCurrentRank") && !parent.has("ChildDSlotId"))
    return {};
  std::vector<std::string_view> names = parent.names();
  std::erase_if(names, [](std::string_view name) {
    return name.empty() || toUpper(name.front()) != kChildPrefix.front() ||
           !startsWithIgnoreCase(name, kChildPrefix);
  });
  return names;
}

std::vector<std::string> childLists(const Ad& parent) {
  std::vector<std::string> lists;
  for (const std::string_view name : childListNames(parent)) {
    if (parent.find(name).kind() == classad::Kind::List) lists.emplace_back(name);
  }
  return lists;
}

Expr childEntry(const Ad& child, std::string_view list) {
  const classad::Name name = list.substr(kChildPrefix.size());
  Ad::Definition definition;
  const bool hasNode = child.lookUp(name, definition) && definition.expr != nullptr &&
                       definition.expr->kind() == classad::Kind::Literal;
  return hasNode ? *definition.expr : Expr::literal(classad::evaluateAttribute(name, child));
}

std::optional<std::size_t> childIndex(const Ad& parent, const Ad& child) {
  static constexpr std::pair<classad::Name, classad::Name> kKeys[] = {{"ChildName", "Name"},
                                                                      {"ChildDSlotId", "DSlotId"}};
  for (const auto& [listName, keyName] : kKeys) {
    const Value key = valueIn(child, keyName);
    const Expr list = key.isUndefined() ? Expr() : parent.find(listName);
    if (!list || list.kind() != classad::Kind::List) continue;
    const std::span<const Expr> entries = list.children();
    for (std::size_t index = 0; index < entries.size(); ++index) {
      if (entries[index].kind() == classad::Kind::Literal && entries[index].literal() == key) return index;
    }
  }
  return std::nullopt;
}

bool hasNewValue(const ChangedSlot& slot, classad::Name name) {
  if (slot.before == nullptr) return true;
  Ad::Definition definition;
  if (!slot.after->lookUp(name, definition)) return slot.before->has(name);
  // Any other value is the one that was read from the file.
  return definition.expr != nullptr && !(valueIn(*slot.before, name) == valueIn(*slot.after, name));
}

int lowestFreeId(const Ad& parent) {
  std::set<std::int64_t> used;
  for (const Expr& entry : itemsIn(parent, "ChildName")) {
    const std::string name = classad::evaluate(entry).toString().value_or("");
    const std::string_view slot = textBefore(name, "@");
    used.insert(parseInteger(slot.substr(slot.rfind('_') + 1)).value_or(0));
  }
  for (const Expr& entry : itemsIn(parent, "ChildDSlotId")) {
    used.insert(classad::evaluate(entry).toInteger().value_or(0));
  }
  // With no lists to go by, the children are taken to have the first numbers.
  std::int64_t id = used.empty() ? integerIn(parent, "NumDynamicSlots").value_or(0) + 1 : 1;
  while (used.contains(id)) ++id;
  return static_cast<int>(id);
}

void addTo(AdBuilder& ad, const Ad& before, classad::Name name, double change) {
  if (const auto old = numberIn(before, name)) ad.set(name, amountValue(std::max(0.0, *old + change)));
}

Ad roundedRequests(const Ad& parent, Ad job, const ClaimRules& rules, const Context& context) {
  for (const ClaimRules::Rounding& rounding : rules.roundings) {
    const std::optional<std::int64_t> amount =
        classad::evaluate(rounding.expr, job, &parent, context).toInteger();
    if (amount && !(valueIn(job, rounding.attribute) == Value::integer(*amount))) {
      job = job.with(rounding.attribute, Value::integer(*amount));
    }
  }
  return job;
}

Result<double> portionOf(const std::string& resource, const Ad& parent, const Ad& job,
                         const Context& context) {
  const std::string request = "Request" + resource;
  const std::string policy = "Consumption" + resource;
  const bool isCpus = equalsIgnoreCase(resource, "Cpus");
  const bool isMemory = equalsIgnoreCase(resource, "Memory");
  const bool isDisk = equalsIgnoreCase(resource, "Disk");

  Value wanted;
  if (parent.has(policy)) {
    const Ad asking = job.has(request) ? job : job.with(request, Value::integer(0));
    wanted = classad::evaluateAttribute(policy, parent, &asking, context);
    if (!wanted.isNumber() && !wanted.isUnknown())
      return Diagnostic{cat(policy, " is not a number for this job")};
  } else {
    // The schedd may have settled the request already.
    wanted = classad::evaluateAttribute("_condor_" + request, job, &parent, context);
    if (!wanted.isNumber()) wanted = classad::evaluateAttribute(request, job, &parent, context);
    if (!wanted.isNumber() && !wanted.isUnknown() && (isMemory || isDisk)) {
      return Diagnostic{cat("the job's ", request, " is not a number")};
    }
    if (isCpus && wanted.toInteger() < 1 && wanted.isNumber()) {
      return Diagnostic{cat("the job's ", request, " is less than 1")};
    }
  }
  if (wanted.isUnknown()) return Diagnostic{cat("how much ", resource, " the job would get is not known")};
  const double amount = wanted.toNumber().value_or(0);
  if (amount < 0) return Diagnostic{cat("the job asks for a negative amount of ", resource)};
  if (isCpus || isMemory) return std::max(1.0, std::floor(amount));
  return isDisk ? std::ceil(amount) : amount;
}

Result<std::vector<Portion>> portionsOf(const Ad& parent, const Ad& job, const Context& context) {
  const Value willing = classad::evaluateAttribute("Requirements", parent, &job, context);
  if (parent.has("Requirements") && !willing.isTrue()) {
    return Diagnostic{willing.isUnknown() ? "whether the slot's Requirements hold for the job is not known"
                                          : "the slot's Requirements are not true for the job"};
  }
  std::vector<Portion> portions;
  for (const std::string& resource : divisibleResources(parent)) {
    const std::optional<double> left = numberIn(parent, resource);
    if (!left) continue;
    const Result<double> amount = portionOf(resource, parent, job, context);
    if (!amount) return amount.error();
    if (*amount > *left) {
      return Diagnostic{
          cat("the job needs ", *amount, " of ", resource, ", and the slot has ", *left, " left")};
    }
    portions.push_back({resource, *amount});
  }
  return portions;
}

AdBuilder newChild(const Ad& parent, const std::vector<std::string>& lists, int id) {
  AdBuilder child(parent);
  for (const std::string& list : lists) child.remove(list);
  for (const char* name : {"PartitionableSlot", "NumDynamicSlots", "NumDynamicSlotsTime", "NumClaims"}) {
    if (parent.has(name)) child.remove(name);
  }
  const std::string name = stringIn(parent, "Name").value_or("slot1");
  const std::size_t at = std::min(name.find('@'), name.size());
  child.setString("Name", cat(name.substr(0, at), "_", id, name.substr(at)));
  child.setBoolean("DynamicSlot", true).setString("SlotType", "Dynamic").setInteger("DSlotId", id);
  child.setInteger("ParentSlotId", integerIn(parent, "SlotID").value_or(1)).setInteger("VirtualMemory", 0);
  addTo(child, parent, "TotalSlots", 1);
  return child;
}

}  // namespace

Result<Carving> carve(const Ad& parent, const Ad& job, const ClaimRules& rules, const Context& context,
                      std::optional<int> dynamicId, bool startsJob) {
  const Context clock = timed(context, parent);
  Ad request = roundedRequests(parent, job, rules, clock);
  Result<std::vector<Portion>> portions = portionsOf(parent, request, clock);
  // A request that is rounded to no core still fits the slot, so the startd does not go back on it.
  if (!portions && !rules.mustRound && numberIn(request, "RequestCpus").value_or(1) >= 1) {
    request = job;
    portions = portionsOf(parent, job, clock);
  }
  if (!portions) return portions.error();

  const std::vector<std::string> lists = childLists(parent);
  AdBuilder child = newChild(parent, lists, dynamicId ? *dynamicId : lowestFreeId(parent));
  AdBuilder rest(parent);
  for (const auto& [resource, amount] : *portions) {
    child.set(resource, amountValue(amount)).set("TotalSlot" + resource, amountValue(amount));
    addTo(rest, parent, resource, -amount);
    if (!takeDevices(parent, job, resource, static_cast<std::size_t>(amount), clock, rest, child)) {
      return Diagnostic{cat("too few of the slot's free ", resource, " suit the job")};
    }
  }
  // Every slot begins its life in the Owner state.
  child.setString("State", "Owner").setInteger("EnteredCurrentState", clock.now.value_or(0));
  const Ad newSlot = child.setInteger("EnteredCurrentActivity", clock.now.value_or(0)).build();
  const Ad running = lists.empty() && !startsJob ? Ad() : claim(newSlot, job, rules, clock);

  for (const std::string& list : lists) {
    std::vector<Expr> entries = itemsIn(parent, list);
    entries.push_back(childEntry(running, list));
    rest.set(list, Expr::list(std::move(entries)));
  }
  rest.setInteger("NumDynamicSlots", integerIn(parent, "NumDynamicSlots").value_or(0) + 1);
  addTo(rest, parent, "TotalSlots", 1);
  return Carving{newSlot, request, running, rest.build()};
}

Ad release(const Ad& parent, const Ad& dynamicSlot) {
  AdBuilder whole(parent);
  for (const std::string& resource : divisibleResources(parent)) {
    addTo(whole, parent, resource, numberIn(dynamicSlot, resource).value_or(0));
    returnDevices(parent, dynamicSlot, resource, whole);
  }
  addTo(whole, parent, "NumDynamicSlots", -1);
  addTo(whole, parent, "TotalSlots", -1);
  if (const std::optional<std::size_t> index = childIndex(parent, dynamicSlot)) {
    for (const std::string& list : childLists(parent)) {
      std::vector<Expr> entries = itemsIn(parent, list);
      if (*index >= entries.size()) continue;
      entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(*index));
      whole.set(list, Expr::list(std::move(entries)));
    }
  }
  return whole.build();
}

Ad refreshChild(const Ad& parent, const Ad& dynamicSlot) {
  return followChildren(parent, std::array{ChangedSlot{nullptr, &dynamicSlot}});
}

Ad followChildren(const Ad& parent, std::span<const ChangedSlot> children) {
  AdBuilder followed(parent);
  // Each child's place in the lists, once it is wanted.
  std::vector<std::optional<std::size_t>> indexes;
  for (const std::string_view list : childListNames(parent)) {
    const classad::Name attribute = list.substr(kChildPrefix.size());
    std::optional<std::vector<Expr>> entries;
    for (std::size_t child = 0; child < children.size(); ++child) {
      if (!hasNewValue(children[child], attribute)) continue;
      while (indexes.size() <= child) indexes.push_back(childIndex(parent, *children[indexes.size()].after));
      const std::optional<std::size_t> index = indexes[child];
      if (!index) continue;
      if (!entries) entries = itemsIn(parent, list);
      if (*index < entries->size()) (*entries)[*index] = childEntry(*children[child].after, list);
    }
    if (entries && !entries->empty()) followed.set(list, Expr::list(*std::move(entries)));
  }
  return followed.build();
}

Ad withoutChildLists(const Ad& parent) {
  AdBuilder bare(parent);
  for (const std::string& list : childLists(parent)) bare.remove(list);
  return bare.build();
}

std::optional<std::string> parentName(const Ad& slot) {
  static constexpr classad::Name kDynamicSlot = "DynamicSlot";
  const bool dynamic = valueIn(slot, kDynamicSlot).isTrue() || stringIn(slot, "SlotType") == "Dynamic";
  if (!dynamic) return std::nullopt;
  const std::string name = stringIn(slot, "Name").value_or("");
  const std::size_t at = std::min(name.find('@'), name.size());
  const std::size_t underscore = name.rfind('_', at);
  if (underscore == std::string::npos) return std::nullopt;
  return name.substr(0, underscore) + name.substr(at);
}

std::vector<std::string> divisibleResources(const Ad& slot) {
  const std::string list = stringIn(slot, "MachineResources").value_or("Cpus Memory Disk");
  std::vector<std::string> resources;
  for (const std::string_view name : splitAny(list)) {
    if (!equalsIgnoreCase(name, "Swap")) resources.emplace_back(name);
  }
  return resources;
}

}  // namespace condor_policy::startd
