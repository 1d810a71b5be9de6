#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/classad/name.h"

namespace condor_policy::classad {

// Finds a name's position in a list that is kept elsewhere; `nameAt` reads that list.
class NameIndex {
 public:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  // Room for so many names.
  explicit NameIndex(std::size_t names) : slots_(std::bit_ceil(names + names / 2 + 1)) {}

  template <typename NameAt>
  std::uint32_t find(Name name, const NameAt& nameAt) const {
    return positionIn(slots_[slotOf(name, nameAt)]);
  }

  template <typename NameAt>
  void set(Name name, std::size_t position, const NameAt& nameAt) {
    slots_[slotOf(name, nameAt)] = (name.hash() & ~lowBits()) | static_cast<std::uint32_t>(position + 1);
  }

 private:
  std::uint32_t lowBits() const { return static_cast<std::uint32_t>(slots_.size() - 1); }
  std::uint32_t positionIn(std::uint32_t slot) const { return (slot & lowBits()) - 1; }

  template <typename NameAt>
  std::size_t slotOf(Name name, const NameAt& nameAt) const {
    for (std::uint32_t at = name.hash();; ++at) {
      at &= lowBits();
      const std::uint32_t slot = slots_[at];
      if (slot == 0 || ((slot ^ name.hash()) <= lowBits() && nameAt(positionIn(slot)) == name)) return at;
    }
  }

  // The low bits of a hash pick a slot. It holds one more than the position in their place, under the rest of
  // the hash; a free slot is 0.
  std::vector<std::uint32_t> slots_;
};

}  // namespace condor_policy::classad
