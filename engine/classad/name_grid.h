#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/classad/name_index.h"

namespace condor_policy::classad {

// Where each of a few lists of names has each name: a row for a name, and a column for a list. Nearly every
// machine of a real pool has a list of its own, and with an index for each, most look-ups would wait for
// memory.
class NameGrid {
 public:
  // Where a name was last put, which spares a search the next time.
  struct KnownRow {
    const NameGrid* grid = nullptr;
    std::uint32_t row = 0;
  };

  NameGrid(std::size_t mostRows, std::size_t width) : mostRows_(mostRows), width_(width), index_(mostRows) {
    positions_.reserve(mostRows * width);
  }

  std::size_t width() const { return width_; }
  bool hasRoomFor(std::size_t names) const { return columns_ < width_ && names_.size() + names <= mostRows_; }
  std::size_t addColumn() { return columns_++; }

  // Gives the position that the name had. Its text must last.
  std::uint32_t set(const Name& name, KnownRow& known, std::size_t column, std::size_t position) {
    if (known.grid != this) known = {this, findOrAddRow(name)};
    return std::exchange(positions_[known.row * width_ + column], static_cast<std::uint32_t>(position));
  }

  std::uint32_t find(Name name, std::size_t column) const {
    const std::uint32_t row = rowOf(name);
    return row == NameIndex::kAbsent ? row : positions_[row * width_ + column];
  }

 private:
  std::uint32_t rowOf(Name name) const {
    return index_.find(name, [this](std::size_t at) { return names_[at]; });
  }

  std::uint32_t findOrAddRow(Name name) {
    if (const std::uint32_t row = rowOf(name); row != NameIndex::kAbsent) return row;
    index_.set(name, names_.size(), [this](std::size_t at) { return names_[at]; });
    names_.push_back(name);
    positions_.resize(names_.size() * width_, NameIndex::kAbsent);
    return static_cast<std::uint32_t>(names_.size() - 1);
  }

  std::size_t mostRows_;
  std::size_t width_;
  std::size_t columns_ = 0;
  NameIndex index_;
  std::vector<Name> names_;
  std::vector<std::uint32_t> positions_;
};

}  // namespace condor_policy::classad
