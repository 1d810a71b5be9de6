#pragma once

#include <cstddef>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <utility>
#include <vector>

#include "engine/classad/value_copies.h"

// The values of ads that have the same names. What they agree on is stored once. The rest is stored in
// columns, so that reading one attribute of many ads reads little memory.
namespace condor_policy::classad {

// A value as the scanner finds it.
struct Placed {
  // The bytes since the value before it, or since the start of the ad. Unlike an offset, it seldom changes.
  std::uint32_t gap = 0;
  Handle handle = {};
};

// What some ads have at one position.
struct Field {
  static constexpr std::uint32_t kShared = UINT32_MAX;

  // If there is a column, the handle is not used.
  Placed value;
  std::uint32_t column = kShared;
};

// The values of one ad.
class ValueRow {
 public:
  Handle handleAt(std::size_t at) const {
    const Field& field = fields_[at];
    if (field.column == Field::kShared) return field.value.handle;
    const Handle* const cell = cells_ + field.column * stride_;
    __builtin_prefetch(cell + kCellsReadAhead);
    return *cell;
  }
  // From the start of the ad.
  std::size_t offsetAt(std::size_t at) const;

 private:
  friend class ValueTable;
  // An ad of more values has a landmark at each multiple, so that no offset takes long to add up.
  static constexpr std::size_t kLandmarkStep = 256;
  static constexpr std::size_t kCellsReadAhead = 16;

  const Field* fields_ = nullptr;
  const Handle* cells_ = nullptr;
  const std::uint32_t* landmarks_ = nullptr;
  std::size_t stride_ = 0;
};

class ValueTable {
 public:
  // `varying` are the positions where the ads are expected to differ. Each that is found later costs a new
  // list of fields.
  ValueTable(std::pmr::memory_resource& memory, std::vector<std::uint32_t> varying)
      : memory_(&memory), varying_(std::move(varying)) {}

  const std::vector<std::uint32_t>& varying() const { return varying_; }

  // Each ad has as many values as the first. The row lasts as long as the memory.
  ValueRow add(std::span<const Placed> values);

 private:
  bool fits(std::span<const Placed> values) const;
  void widen(std::span<const Placed> values);
  const std::uint32_t* landmarksOf(std::span<const Placed> values);

  std::pmr::polymorphic_allocator<> memory_;
  std::span<const Field> fields_;
  // The position of each column.
  std::vector<std::uint32_t> varying_;
  // The cells of a few ads, a column at a time.
  Handle* block_ = nullptr;
  std::size_t height_ = 0;
  std::size_t rows_ = 0;
};

}  // namespace condor_policy::classad
