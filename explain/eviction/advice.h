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

// What can be done about it. Where the cause is open, only what holds for every possible one.
Advice adviseOn(const JobStory& story, const Setback& setback);

// The submit command that keeps a job off a machine; "" if its name is not known or not plain.
std::string requirementsAvoiding(std::string_view machine);

}  // namespace condor_policy::eviction
