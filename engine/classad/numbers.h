#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <string>

// C's arithmetic as HTCondor gets it on x86-64, without the undefined behaviour.
namespace condor_policy::classad {

// NaN, and a real that does not fit, become the least integer.
template <typename Integer = std::int64_t>
constexpr Integer truncated(double real) {
  constexpr Integer kLeast = std::numeric_limits<Integer>::min();
  return real >= static_cast<double>(kLeast) && real < -static_cast<double>(kLeast)
             ? static_cast<Integer>(real)
             : kLeast;
}

constexpr std::int64_t wrappingAdd(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}
constexpr std::int64_t wrappingSubtract(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}
constexpr std::int64_t wrappingMultiply(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

// snprintf, for a format of a few numbers.
template <typename... Numbers>
std::string printed(const char* format, Numbers... numbers) {
  std::array<char, 96> buffer{};
  std::snprintf(buffer.data(), buffer.size(), format, numbers...);
  return buffer.data();
}

}  // namespace condor_policy::classad
