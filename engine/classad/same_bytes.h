#pragma once

#include <cstddef>
#include <cstring>
#include <string_view>

namespace condor_policy::classad {

template <std::size_t Size>
[[gnu::always_inline]] inline bool agreeAt(const char* a, const char* b, std::size_t at) {
  return std::memcmp(a + at, b + at, Size) == 0;
}

// As text.starts_with(), but in line and a word at a time. A large pool has millions of short texts to
// compare, and the calls to memcmp would cost more than the comparing.
[[gnu::always_inline]] inline bool startsWithBytes(std::string_view text, std::string_view start) {
  if (text.size() < start.size()) return false;
  const char* const a = text.data();
  const char* const b = start.data();
  const std::size_t size = start.size();
  // The pieces overlap.
  if (size < 4)
    return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
  if (size < 8) return agreeAt<4>(a, b, 0) && agreeAt<4>(a, b, size - 4);
  if (size < 16) return agreeAt<8>(a, b, 0) && agreeAt<8>(a, b, size - 8);
  if (size > 48) return std::memcmp(a, b, size) == 0;
  return agreeAt<16>(a, b, 0) && agreeAt<16>(a, b, size / 2 - 8) && agreeAt<16>(a, b, size - 16);
}

[[gnu::always_inline]] inline bool sameBytes(std::string_view a, std::string_view b) {
  return a.size() == b.size() && startsWithBytes(a, b);
}

}  // namespace condor_policy::classad
