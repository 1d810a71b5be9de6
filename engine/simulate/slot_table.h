#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/simulate/startds.h"
#include "engine/source/text_numbers.h"
#include "engine/startd/slot.h"

namespace condor_policy::simulate {

// The slots of a pool as their startds change them. A slot is known by its name.
class SlotTable {
 public:
  SlotTable(const std::vector<classad::Ad>& slots, Startds& startds, const classad::Context& context);

  std::vector<classad::Ad> ads() const;
  bool has(const std::string& slot) const;
  const classad::Ad& operator[](const std::string& slot) const { return rowOf(slot).slot.ad(); }
  // The index of the job that runs there, if it was given.
  std::optional<std::size_t> jobOn(const std::string& slot) const { return rowOf(slot).job; }
  void setJob(const std::string& slot, std::size_t job, classad::Ad ad);

  // Why the startd would turn the claim down, on a slot that is not partitionable.
  std::optional<std::string> objection(const std::string& slot, const classad::Ad& claim) const;
  // Starts a job in place of any other, and returns its slot: on a partitionable one, a new dynamic slot.
  Result<std::string> start(const std::string& slot, std::size_t job, const classad::Ad& claim);
  // The slot waits for its job to retire, and is then the claim's.
  void promise(const std::string& slot, const classad::Ad& claim, const std::string& submitter);
  // A dynamic slot goes back into its parent, and any other becomes unclaimed.
  void release(const std::string& slot);
  startd::EvictionTimes evictionTimesOn(const std::string& slot) const;
  bool sendsLeftovers(const std::string& slot) const;

  void advanceTo(std::int64_t now);

 private:
  struct Row {
    startd::Slot slot;
    std::optional<std::size_t> job = {};
    bool gone = false;
  };

  std::size_t placeOf(const std::string& slot) const { return places_[names_.find(slot).value()]; }
  const Row& rowOf(const std::string& slot) const { return rows_[placeOf(slot)]; }
  Row& rowOf(const std::string& slot) { return rows_[placeOf(slot)]; }
  void addRow(TextNumbers::Added name, Row row);
  Row* parentOf(const classad::Ad& slot);
  void tellParent(const Row& row);

  Startds& startds_;
  classad::Context context_;
  std::vector<Row> rows_;
  TextNumbers names_;
  // By the number of a name, which a later slot may have again.
  std::vector<std::size_t> places_;
};

}  // namespace condor_policy::simulate
