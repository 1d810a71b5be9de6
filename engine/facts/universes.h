#pragma once

#include <cstdint>

namespace condor_policy::facts {

// The values of JobUniverse.
inline constexpr std::int64_t kVanillaUniverse = 5;
inline constexpr std::int64_t kSchedulerUniverse = 7;
inline constexpr std::int64_t kMpiUniverse = 8;
inline constexpr std::int64_t kGridUniverse = 9;
inline constexpr std::int64_t kParallelUniverse = 11;
inline constexpr std::int64_t kLocalUniverse = 12;
inline constexpr std::int64_t kVmUniverse = 13;

}  // namespace condor_policy::facts
