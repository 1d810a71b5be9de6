#pragma once

#include <cstddef>
#include <optional>

#include "engine/solve/answer.h"
#include "engine/solve/hints.h"
#include "engine/solve/world.h"

namespace condor_policy::solve {

struct SearchResult {
  std::optional<Witness> witness = {};
  // Every case that could matter was tried, and none holds.
  bool exhausted = false;
};

// Tries each variable's candidates, after its setting in `first` if that has one.
SearchResult search(World& world, const Hints& hints, std::size_t evaluations, const Assignment& first = {});

}  // namespace condor_policy::solve
