#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "explain/eviction/story.h"

namespace condor_policy::eviction {

// A sentence or two each.
struct Advice {
  std::vector<std::string> owner;
  std::vector<std::string> administrator;

  // Adds what is not here yet.
  void merge(const Advice& other);
};

// What can be done about an evicted run. Where the cause is open, only what holds for every possible one.
Advice adviseOn(const JobStory& story, std::size_t run);

}  // namespace condor_policy::eviction
