// Finds a machine's logged matches by job or by time, so that an eviction need not look at them all.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "engine/history/log_time.h"

namespace condor_policy::history {

// Its answers are places in the machine's list of matches.
class MatchIndex {
 public:
  // Each place once, in order; then call sort().
  void add(std::size_t place, const LogTime& time, std::int64_t cluster);
  void sort();

  void findOfCluster(std::int64_t cluster, std::vector<std::size_t>& places) const;
  // By the time of day alone, since a log may lack its year or its date: those of other days come too.
  void findAround(const LogTime& time, std::int64_t before, std::int64_t after,
                  std::vector<std::size_t>& places) const;

 private:
  using KeyedPlaces = std::vector<std::pair<std::int64_t, std::size_t>>;

  static void findBetween(const KeyedPlaces& all, std::int64_t first, std::int64_t last,
                          std::vector<std::size_t>& places);

  KeyedPlaces byCluster_;
  KeyedPlaces bySecond_;
};

}  // namespace condor_policy::history
