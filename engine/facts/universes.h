#pragma once

#include <cstdint>

namespace condor_policy::facts {

// The values of JobUniverse.
enum Universe : std::uint8_t {
  kStandardUniverse = 1,
  kVanillaUniverse = 5,
  kSchedulerUniverse = 7,
  kMpiUniverse = 8,
  kGridUniverse = 9,
  kJavaUniverse = 10,
  kParallelUniverse = 11,
  kLocalUniverse = 12,
  kVmUniverse = 13,
};

}  // namespace condor_policy::facts
