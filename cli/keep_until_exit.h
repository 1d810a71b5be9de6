#pragma once

#include <memory>
#include <utility>
#include <vector>

namespace condor_policy::cli {

// For what a command needs to its end. Freeing a large pool piece by piece takes a tenth of the run, and the
// system takes it all back at once. It stays reachable, so that a leak checker has nothing to report.
template <typename Kept>
const Kept& keepUntilExit(Kept value) {
  static auto* const kept = new std::vector<std::unique_ptr<Kept>>();
  return *kept->emplace_back(std::make_unique<Kept>(std::move(value)));
}

}  // namespace condor_policy::cli
