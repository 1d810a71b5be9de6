#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/simulate/startds.h"
#include "engine/source/collections.h"
#include "engine/source/text_numbers.h"
#include "engine/startd/slot.h"

namespace condor_policy::simulate {

// A dynamic slot that is gone leaves its id to the next one of its name.
using SlotId = std::size_t;

// The slots of a pool as their startds change them. Time passes for a slot only when it is wanted.
class SlotTable {
 public:
  // `context` is the caller's, whose clock may move on.
  SlotTable(const std::vector<classad::Ad>& slots, Startds& startds, const classad::Context& context);

  // One more than the highest id.
  std::size_t size() const { return rows_.size(); }
  bool exists(SlotId slot) const { return !rows_[slot].gone; }
  std::optional<SlotId> find(const std::string& name) const;
  // As it was when it was last wanted.
  const classad::Ad& operator[](SlotId slot) const { return rows_[slot].slot.ad(); }
  // As it is now.
  const startd::Slot& current(SlotId slot);
  std::vector<classad::Ad> currentAds();
  const startd::ClaimRules& rulesOf(SlotId slot);
  bool isClaimClosing(SlotId slot) { return rows_[slot].slot.isClaimClosing(rulesOf(slot), context_); }
  // The dynamic slots that have been carved from it here, and are not gone.
  std::vector<SlotId> carvedFrom(SlotId slot) const {
    return allThat(rows_[slot].carved, [this](SlotId child) { return exists(child); });
  }

  // For a job that was running when the slots were recorded.
  void setJob(SlotId slot, classad::Ad job) { rows_[slot].slot.setJob(std::move(job)); }
  // Starts a job in place of any other, and returns its slot: on a partitionable one, a new dynamic slot. A
  // slot of another kind that refuses the job is released.
  Result<SlotId> start(SlotId slot, const classad::Ad& claim, bool reusesClaim);
  // A dynamic slot goes back into its parent, and any other becomes unclaimed.
  void release(SlotId slot);
  // Anything else: `change` gets the startd::Slot as it is now.
  template <typename Change>
  void edit(SlotId slot, const Change& change) {
    current(slot);
    change(rows_[slot].slot);
    noteChange(slot);
  }
  startd::Transition poll(SlotId slot);

  // The slots that the collector has yet to hear of.
  void markChanged(SlotId slot);
  bool anyChanged() const { return !changed_.empty(); }
  std::vector<SlotId> takeChanged();

 private:
  struct SlotRow {
    startd::Slot slot;
    // The time up to which its ad has been advanced.
    std::int64_t clock = 0;
    bool gone = false;
    bool changed = false;
    // Looked up when they are first wanted.
    const startd::ClaimRules* rules = nullptr;
    std::optional<SlotId> parent = {};
    // Of a parent: its children, and the numbers that they have given back.
    std::vector<SlotId> carved = {};
    std::vector<int> spareNumbers = {};
  };

  struct NameTable {
    TextNumbers numbers;
    // By the number of a name.
    std::vector<SlotId> ids = {};
  };

  NameTable& names() const;
  Result<SlotId> carve(SlotId parent, const classad::Ad& claim);
  std::optional<SlotId> parentOf(SlotId slot);
  void noteChange(SlotId slot);
  void tellParent(SlotId slot);

  Startds& startds_;
  const classad::Context& context_;
  std::vector<SlotRow> rows_;
  // Made when it is first wanted, since a cycle that matches nothing looks up no name.
  mutable std::optional<NameTable> names_;
  std::vector<SlotId> changed_;
};

}  // namespace condor_policy::simulate
