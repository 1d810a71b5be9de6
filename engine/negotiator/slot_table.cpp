#include "engine/negotiator/slot_table.h"

#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/consumption.h"
#include "engine/source/parallel.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/partition.h"

namespace condor_policy::negotiator {

SlotTable::SlotTable(const std::vector<classad::Ad>& slots, Startds& startds, const classad::Context& context)
    : startds_(startds), context_(context), names_(slots.size()) {
  // With room for the dynamic slots of a cycle or two.
  rows_.reserve(slots.size() + slots.size() / 8);
  static constexpr classad::Name kName = "Name";
  const auto nameIn = [](const classad::Ad& slot) { return startd::valueIn(slot, kName); };
  const std::vector<classad::Value> names = mapInParallel(slots, nameIn);
  places_.reserve(rows_.capacity());
  for (const TextNumbers::Added name : names_.addAll(startd::textsOf(names)))
    addRow(name, {slots[rows_.size()]});
}

void SlotTable::addRow(TextNumbers::Added name, Row row) {
  const auto [number, isNew] = name;
  if (isNew) {
    places_.push_back(rows_.size());
  } else if (rows_[places_[number]].gone) {
    places_[number] = rows_.size();
  }
  rows_.push_back(std::move(row));
}

bool SlotTable::has(const std::string& slot) const {
  const std::optional<std::size_t> number = names_.find(slot);
  return number && !rows_[places_[*number]].gone;
}

std::vector<classad::Ad> SlotTable::ads() const {
  std::vector<classad::Ad> ads;
  ads.reserve(rows_.size());
  for (const Row& row : rows_) {
    if (!row.gone) ads.push_back(row.ad);
  }
  return ads;
}

void SlotTable::setJob(const std::string& slot, std::size_t job, classad::Ad ad) {
  Row& row = rowOf(slot);
  row.job = job;
  row.jobAd = std::move(ad);
}

std::optional<std::string> SlotTable::objection(const std::string& slot, const classad::Ad& claim) const {
  const classad::Ad& ad = (*this)[slot];
  if (isPartitionable(ad)) return std::nullopt;
  const classad::Value accepts = classad::evaluateAttribute("Requirements", ad, &claim, context_);
  if (accepts.isTrue() || accepts.isUnknown()) return std::nullopt;
  return "its Requirements are not true without the attributes that the negotiator adds";
}

Result<std::string> SlotTable::start(const std::string& slot, std::size_t job, const classad::Ad& claim) {
  Row& row = rowOf(slot);
  const startd::ClaimRules& rules = startds_.claimRules(row.ad);
  if (!isPartitionable(row.ad)) {
    replace(row, startd::claim(row.ad, claim, rules, context_));
    setJob(slot, job, claim);
    return slot;
  }

  Result<startd::Carving> carving = startd::carve(row.ad, claim, rules, context_);
  // A parent that does not list its children may give out a name that one of them has.
  for (int id = 1; carving && has(nameOf(carving->dynamicSlot)); ++id) {
    carving = startd::carve(row.ad, claim, rules, context_, id);
  }
  if (!carving) return carving.error();
  row.ad = carving->parent;
  std::string name = nameOf(carving->dynamicSlot);
  addRow(names_.add(name), {carving->dynamicSlot, job, claim});
  return name;
}

void SlotTable::promise(const std::string& slot, const classad::Ad& claim, const std::string& submitter) {
  Row& row = rowOf(slot);
  replace(row,
          classad::AdBuilder(row.ad)
              .setString("Activity", "Retiring")
              .setString("PreemptingUser", submitter)
              .remove("PreemptingAccountingGroup")
              .set("PreemptingRank", startd::rankOf(row.ad, claim, context_))
              .setString("PreemptingConcurrencyLimits", stringIn(claim, "ConcurrencyLimits").value_or(""))
              .build());
}

void SlotTable::release(const std::string& slot) {
  Row& row = rowOf(slot);
  row.job.reset();
  Row* parent = parentOf(row.ad);
  if (parent == nullptr) {
    row.ad = startd::unclaim(row.ad, startds_.claimRules(row.ad), context_);
    return;
  }
  parent->ad = startd::release(parent->ad, row.ad);
  row.gone = true;
}

EvictionTimes SlotTable::evictionTimesOn(const std::string& slot) const {
  const Row& row = rowOf(slot);
  return evictionTimes(startds_.policy(row.ad), row.ad, row.job ? row.jobAd : classad::Ad(), context_);
}

bool SlotTable::sendsLeftovers(const std::string& slot) const {
  const classad::Ad& ad = (*this)[slot];
  const pool::Knob& knob = startds_.of(machineOf(ad)).knob("CLAIM_PARTITIONABLE_LEFTOVERS");
  return isPartitionable(ad) && (Consumption::hasPolicy(ad) || knob.boolean().value_or(true));
}

void SlotTable::advanceTo(std::int64_t now) {
  const classad::Value before = classad::Value::integer(context_.now.value_or(now));
  context_.now = now;
  for (Row& row : rows_) {
    if (row.gone) continue;
    classad::Ad later =
        startd::advance(row.ad.with("MyCurrentTime", before), row.job ? &row.jobAd : nullptr, context_);
    // Of all that time changes, the negotiator reads only this from a parent's lists.
    constexpr classad::Name kRetirement = "RetirementTimeRemaining";
    if ((integerIn(later, kRetirement) > 0) == (integerIn(row.ad, kRetirement) > 0)) {
      row.ad = std::move(later);
    } else {
      replace(row, std::move(later));
    }
  }
}

SlotTable::Row* SlotTable::parentOf(const classad::Ad& slot) {
  const std::optional<std::string> parent = startd::parentName(slot);
  return parent && has(*parent) ? &rowOf(*parent) : nullptr;
}

void SlotTable::replace(Row& row, classad::Ad ad) {
  row.ad = std::move(ad);
  if (Row* parent = parentOf(row.ad)) parent->ad = startd::refreshChild(parent->ad, row.ad);
}

}  // namespace condor_policy::negotiator
