// Seeded draws that are the same on every machine. Each depends only on the seed and on what it is drawn
// for, so two runs that differ in something else still get the same luck.
#pragma once

#include <cstdint>
#include <string_view>

namespace condor_policy {

// SplitMix64's mixing.
constexpr std::uint64_t drawFor(std::uint64_t seed, std::uint64_t subject) {
  std::uint64_t bits = seed * 0x9e3779b97f4a7c15U + subject + 1;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

constexpr std::uint64_t drawFor(std::uint64_t seed, std::string_view subject) {
  std::uint64_t hash = 0;
  for (const char c : subject) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
  return drawFor(seed, hash);
}

}  // namespace condor_policy
