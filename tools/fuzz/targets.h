#pragma once

#include <span>
#include <string_view>

namespace condor_policy::fuzz {

// Feeds any bytes to one reader and uses what it reads. False means that a property which holds for all
// input was broken.
struct Target {
  std::string_view name;
  bool (*run)(std::string_view input);
};

std::span<const Target> allTargets();

}  // namespace condor_policy::fuzz
