#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace condor_policy {

// Tests a byte against a set at once, where find_first_of() would call memchr() for each.
class ByteSet {
 public:
  constexpr explicit ByteSet(std::string_view bytes) {
    for (const char byte : bytes)
      words_[numberOf(byte) / kWidth] |= std::uint64_t{1} << numberOf(byte) % kWidth;
  }

  constexpr bool operator()(char byte) const {
    return (words_[numberOf(byte) / kWidth] >> numberOf(byte) % kWidth & 1) != 0;
  }

 private:
  static constexpr unsigned kWidth = 64;

  static constexpr unsigned numberOf(char byte) { return static_cast<unsigned char>(byte); }

  std::array<std::uint64_t, 4> words_ = {};
};

}  // namespace condor_policy
