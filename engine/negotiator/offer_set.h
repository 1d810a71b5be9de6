#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace condor_policy::negotiator {

// Indexes of offers, a bit for each, so that a test can be applied to 64 at once.
class OfferSet {
 public:
  bool has(std::size_t offer) const { return (wordAt(offer / kWidth) & bitOf(offer)) != 0; }
  bool empty() const {
    return std::all_of(words_.begin(), words_.end(), [](std::uint64_t word) { return word == 0; });
  }

  void put(std::size_t offer, bool isIn) {
    const std::size_t at = offer / kWidth;
    if (at >= words_.size() && !isIn) return;
    if (at >= words_.size()) words_.resize(at + 1);
    words_[at] = isIn ? words_[at] | bitOf(offer) : words_[at] & ~bitOf(offer);
  }
  void clear() { words_.clear(); }
  void add(const OfferSet& other) {
    if (other.words_.size() > words_.size()) words_.resize(other.words_.size());
    for (std::size_t at = 0; at < other.words_.size(); ++at) words_[at] |= other.words_[at];
  }
  void remove(const OfferSet& other) {
    const std::size_t common = std::min(words_.size(), other.words_.size());
    for (std::size_t at = 0; at < common; ++at) words_[at] &= ~other.words_[at];
  }

  // In rising order, until `isWanted` is true of one.
  template <typename Test>
  bool any(const Test& isWanted) const {
    for (std::size_t at = 0; at < words_.size(); ++at) {
      for (std::uint64_t rest = words_[at]; rest != 0; rest &= rest - 1) {
        if (isWanted(at * kWidth + static_cast<std::size_t>(std::countr_zero(rest)))) return true;
      }
    }
    return false;
  }
  template <typename Visit>
  void forEach(const Visit& visit) const {
    any([&visit](std::size_t offer) {
      visit(offer);
      return false;
    });
  }

 private:
  static constexpr std::size_t kWidth = 64;

  static std::uint64_t bitOf(std::size_t offer) { return std::uint64_t{1} << (offer % kWidth); }
  std::uint64_t wordAt(std::size_t at) const { return at < words_.size() ? words_[at] : 0; }

  std::vector<std::uint64_t> words_;
};

}  // namespace condor_policy::negotiator
