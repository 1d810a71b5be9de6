#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/source/json.h"
#include "engine/source/terminal.h"
#include "explain/eviction/story.h"

namespace condor_policy::eviction {

// Evictions counted by cause, knob, victim, preemptor and machine. It keeps no story.
class LossTally {
 public:
  void add(const JobStory& story);

  // A bar chart for each way of counting.
  std::string render(Palette palette = {}) const;
  Json toJson() const;

 private:
  struct Count {
    std::size_t evictions = 0;
    double coreHours = 0;
  };
  // The name is empty where the logs do not give one.
  using Counts = std::map<std::string, Count>;
  using Row = std::pair<std::string, Count>;

  static constexpr std::array<std::string_view, 5> kWays = {"cause", "knob", "victim", "preemptor",
                                                            "machine"};
  static std::vector<Row> largestFirst(const Counts& counts);

  std::array<Counts, kWays.size()> counts_;
  Count total_;
  std::size_t jobs_ = 0;
  std::size_t unsettled_ = 0;
  // Evictions whose run has no logged start or end, and so no cost.
  std::size_t untimed_ = 0;
  // Runs that may or may not have been evicted.
  std::size_t unclear_ = 0;
};

}  // namespace condor_policy::eviction
