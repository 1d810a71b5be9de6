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
    return slots_[slotOf(name, nameAt)].position;
  }

  template <typename NameAt>
  void set(Name name, std::size_t position, const NameAt& nameAt) {
    slots_[slotOf(name, nameAt)] = {name.hash(), static_cast<std::uint32_t>(position)};
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t position = kAbsent;
  };

  template <typename NameAt>
  std::size_t slotOf(Name name, const NameAt& nameAt) const {
    for (std::size_t at = name.hash();; ++at) {
      at &= slots_.size() - 1;
      const Slot& slot = slots_[at];
      if (slot.position == kAbsent || (slot.hash == name.hash() && nameAt(slot.position) == name)) return at;
    }
  }

  std::vector<Slot> slots_;
};

}  // namespace condor_policy::classad
