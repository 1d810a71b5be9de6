#include "engine/simulate/slot_table.h"

#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/negotiator/consumption.h"
#include "engine/source/parallel.h"
#include "engine/startd/ad_values.h"
#include "engine/startd/partition.h"

namespace condor_policy::simulate {

SlotTable::SlotTable(const std::vector<classad::Ad>& slots, Startds& startds, const classad::Context& context)
    : startds_(startds), context_(context), names_(slots.size()) {
  // With room for the dynamic slots of a cycle or two.
  rows_.reserve(slots.size() + slots.size() / 8);
  static constexpr classad::Name kName = "Name";
  const auto nameIn = [](const classad::Ad& slot) { return startd::valueIn(slot, kName); };
  const std::vector<classad::Value> names = mapInParallel(slots, nameIn);
  places_.reserve(rows_.capacity());
  for (const TextNumbers::Added name : names_.addAll(startd::textsOf(names)))
    addRow(name, {startd::Slot(slots[rows_.size()])});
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
    if (!row.gone) ads.push_back(row.slot.ad());
  }
  return ads;
}

void SlotTable::setJob(const std::string& slot, std::size_t job, classad::Ad ad) {
  Row& row = rowOf(slot);
  row.job = job;
  row.slot.setJob(std::move(ad));
}

std::optional<std::string> SlotTable::objection(const std::string& slot, const classad::Ad& claim) const {
  return rowOf(slot).slot.objection(claim, context_);
}

Result<std::string> SlotTable::start(const std::string& slot, std::size_t job, const classad::Ad& claim) {
  Row& row = rowOf(slot);
  const startd::ClaimRules& rules = startds_.claimRules(row.slot.ad());
  if (!negotiator::isPartitionable(row.slot.ad())) {
    if (const std::optional<std::string> refusal = row.slot.start(claim, rules, context_)) {
      release(slot);
      return Diagnostic{*refusal};
    }
    row.job = job;
    tellParent(row);
    return slot;
  }
  startd::Slot parent = row.slot;
  Result<startd::Slot> child = parent.carve(claim, rules, context_);
  // A parent that does not list its children may give out a name that one of them has.
  for (int id = 1; child && has(negotiator::nameOf(child->ad())); ++id) {
    parent = row.slot;
    child = parent.carve(claim, rules, context_, id);
  }
  if (!child) return child.error();
  row.slot = std::move(parent);
  std::string name = negotiator::nameOf(child->ad());
  addRow(names_.add(name), {*std::move(child), job});
  return name;
}

void SlotTable::promise(const std::string& slot, const classad::Ad& claim, const std::string& submitter) {
  Row& row = rowOf(slot);
  row.slot.retireFor(claim, submitter, context_);
  tellParent(row);
}

void SlotTable::release(const std::string& slot) {
  Row& row = rowOf(slot);
  row.job.reset();
  Row* parent = parentOf(row.slot.ad());
  if (parent == nullptr) return row.slot.release(startds_.claimRules(row.slot.ad()), context_);
  parent->slot.setAd(startd::release(parent->slot.ad(), row.slot.ad()));
  row.gone = true;
}

startd::EvictionTimes SlotTable::evictionTimesOn(const std::string& slot) const {
  const startd::Slot& busy = rowOf(slot).slot;
  return busy.evictionTimes(startds_.claimRules(busy.ad()), context_);
}

bool SlotTable::sendsLeftovers(const std::string& slot) const {
  const classad::Ad& ad = (*this)[slot];
  const pool::Knob& knob = startds_.of(negotiator::machineOf(ad)).knob("CLAIM_PARTITIONABLE_LEFTOVERS");
  return negotiator::isPartitionable(ad) &&
         (negotiator::Consumption::hasPolicy(ad) || knob.boolean().value_or(true));
}

void SlotTable::advanceTo(std::int64_t now) {
  const classad::Value before = classad::Value::integer(context_.now.value_or(now));
  context_.now = now;
  for (Row& row : rows_) {
    if (row.gone) continue;
    // Of all that time changes, the negotiator reads only this from a parent's lists.
    const auto mayRetire = [&row] { return startd::integerIn(row.slot.ad(), "RetirementTimeRemaining") > 0; };
    const bool couldRetire = mayRetire();
    row.slot.setAd(row.slot.ad().with("MyCurrentTime", before));
    row.slot.advance(context_);
    if (mayRetire() != couldRetire) tellParent(row);
  }
}

SlotTable::Row* SlotTable::parentOf(const classad::Ad& slot) {
  const std::optional<std::string> parent = startd::parentName(slot);
  return parent && has(*parent) ? &rowOf(*parent) : nullptr;
}

void SlotTable::tellParent(const Row& row) {
  if (Row* parent = parentOf(row.slot.ad()))
    parent->slot.setAd(startd::refreshChild(parent->slot.ad(), row.slot.ad()));
}

}  // namespace condor_policy::simulate
