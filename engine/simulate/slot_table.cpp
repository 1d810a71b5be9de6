#include "engine/simulate/slot_table.h"

#include <utility>

#include "engine/negotiator/ads.h"
#include "engine/source/parallel.h"
#include "engine/startd/partition.h"

namespace condor_policy::simulate {

SlotTable::SlotTable(const std::vector<classad::Ad>& slots, Startds& startds, const classad::Context& context)
    : startds_(startds), context_(context) {
  // With room for the dynamic slots of a cycle or two.
  rows_.reserve(slots.size() + slots.size() / 8);
  for (const classad::Ad& slot : slots) rows_.push_back({startd::Slot(slot), *context.now});
}

SlotTable::NameTable& SlotTable::names() const {
  if (names_) return *names_;
  static constexpr classad::Name kName = "Name";
  const auto nameIn = [](const SlotRow& row) { return startd::valueIn(row.slot.ad(), kName); };
  const std::vector<classad::Value> values = mapInParallel(rows_, nameIn);
  NameTable& table = names_.emplace(NameTable{TextNumbers(rows_.size())});
  table.ids.reserve(rows_.capacity());
  const std::vector<TextNumbers::Added> added = table.numbers.addAll(startd::textsOf(values));
  for (SlotId slot = 0; slot < added.size(); ++slot) {
    if (added[slot].isNew) table.ids.push_back(slot);
  }
  return table;
}

std::optional<SlotId> SlotTable::find(const std::string& name) const {
  const NameTable& table = names();
  const std::optional<std::size_t> number = table.numbers.find(name);
  return number && exists(table.ids[*number]) ? std::optional(table.ids[*number]) : std::nullopt;
}

const startd::Slot& SlotTable::current(SlotId slot) {
  static constexpr classad::Name kClock = "MyCurrentTime";
  static constexpr classad::Name kRetirement = "RetirementTimeRemaining";
  startd::Slot& state = rows_[slot].slot;
  const std::int64_t then = std::exchange(rows_[slot].clock, *context_.now);
  if (then == *context_.now) return state;
  // A recorded ad is taken to be of the moment of its snapshot.
  if (startd::integerIn(state.ad(), kClock) != then)
    state.setAd(state.ad().with(kClock, classad::Value::integer(then)));
  // Of all that time changes, the negotiator reads only this from a parent's lists.
  const bool couldRetire = startd::integerIn(state.ad(), kRetirement) > 0;
  state.advance(context_);
  if ((startd::integerIn(state.ad(), kRetirement) > 0) != couldRetire) tellParent(slot);
  return state;
}

std::vector<classad::Ad> SlotTable::currentAds() {
  for (SlotId slot = 0; slot < rows_.size(); ++slot) {
    if (exists(slot) && rows_[slot].clock != *context_.now) current(slot);
  }
  std::vector<classad::Ad> ads;
  ads.reserve(rows_.size());
  for (const SlotRow& row : rows_) {
    if (!row.gone) ads.push_back(row.slot.ad());
  }
  return ads;
}

const startd::ClaimRules& SlotTable::rulesOf(SlotId slot) {
  SlotRow& row = rows_[slot];
  if (row.rules == nullptr) row.rules = &startds_.claimRules(row.slot.ad());
  return *row.rules;
}

Result<SlotId> SlotTable::start(SlotId slot, const classad::Ad& claim, bool reusesClaim) {
  if (negotiator::isPartitionable(current(slot).ad())) return carve(slot, claim);
  startd::Slot& state = rows_[slot].slot;
  const startd::ClaimRules& rules = rulesOf(slot);
  if (const std::optional<std::string> refusal =
          reusesClaim ? state.reuse(claim, rules, context_) : state.start(claim, rules, context_)) {
    release(slot);
    return Diagnostic{*refusal};
  }
  noteChange(slot);
  return slot;
}

Result<SlotId> SlotTable::carve(SlotId parent, const classad::Ad& claim) {
  const startd::ClaimRules& rules = rulesOf(parent);
  startd::Slot rest = rows_[parent].slot;
  // A parent that does not list its children cannot tell which numbers they have.
  std::vector<int>& spare = rows_[parent].spareNumbers;
  const std::optional<int> number = spare.empty() ? std::nullopt : std::optional(spare.back());
  Result<startd::Slot> child = rest.carve(claim, rules, context_, number);
  for (int other = 1; child && find(negotiator::nameOf(child->ad())); ++other) {
    rest = rows_[parent].slot;
    child = rest.carve(claim, rules, context_, other);
  }
  if (!child) return child.error();
  if (number) spare.pop_back();
  rows_[parent].slot = std::move(rest);
  markChanged(parent);

  std::vector<SlotId>& ids = names().ids;
  const auto [name, isNew] = names().numbers.add(negotiator::nameOf(child->ad()));
  SlotRow row{.slot = *std::move(child), .clock = *context_.now, .rules = &rules, .parent = parent};
  if (isNew) {
    ids.push_back(rows_.size());
    rows_[parent].carved.push_back(rows_.size());
    rows_.push_back(std::move(row));
  } else {
    row.changed = rows_[ids[name]].changed;
    rows_[ids[name]] = std::move(row);
  }
  markChanged(ids[name]);
  return ids[name];
}

void SlotTable::release(SlotId slot) {
  const std::optional<SlotId> parent = parentOf(slot);
  markChanged(slot);
  if (!parent) {
    current(slot);
    return rows_[slot].slot.release(rulesOf(slot), context_);
  }
  SlotRow& whole = rows_[*parent];
  whole.slot.setAd(startd::release(whole.slot.ad(), (*this)[slot]));
  const std::optional<std::int64_t> number = startd::integerIn((*this)[slot], "DSlotId");
  if (number && !whole.slot.ad().has("ChildName")) whole.spareNumbers.push_back(static_cast<int>(*number));
  rows_[slot].gone = true;
  markChanged(*parent);
}

startd::Transition SlotTable::poll(SlotId slot) {
  current(slot);
  const startd::Transition transition = rows_[slot].slot.poll(rulesOf(slot), context_);
  if (transition != startd::Transition::None) noteChange(slot);
  return transition;
}

void SlotTable::markChanged(SlotId slot) {
  if (!std::exchange(rows_[slot].changed, true)) changed_.push_back(slot);
}

std::vector<SlotId> SlotTable::takeChanged() {
  for (const SlotId slot : changed_) rows_[slot].changed = false;
  return std::exchange(changed_, {});
}

std::optional<SlotId> SlotTable::parentOf(SlotId slot) {
  std::optional<SlotId>& parent = rows_[slot].parent;
  if (parent) return parent;
  if (const std::optional<std::string> name = startd::parentName((*this)[slot])) parent = find(*name);
  return parent;
}

void SlotTable::noteChange(SlotId slot) {
  markChanged(slot);
  tellParent(slot);
}

void SlotTable::tellParent(SlotId slot) {
  const std::optional<SlotId> parent = parentOf(slot);
  if (!parent) return;
  startd::Slot& whole = rows_[*parent].slot;
  if (!whole.ad().has("ChildName") && !whole.ad().has("ChildDSlotId")) return;
  whole.setAd(startd::refreshChild(whole.ad(), (*this)[slot]));
  markChanged(*parent);
}

}  // namespace condor_policy::simulate
