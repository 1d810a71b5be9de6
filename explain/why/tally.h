#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source/result.h"
#include "explain/eviction/story.h"

// What evictions, failures and holds have cost.
namespace condor_policy::why {

// A name is empty where the files do not give one.
struct Loss {
  history::JobKey job;
  std::string submitHost;
  std::string user;
  std::string group;
  std::string machine;
  std::string cause;
  std::string knob;
  // "hosts/node1.conf:18 RANK".
  std::string line;
  std::string preemptor;
  // When it happened; for what an ad only counts, the latest that it can have been.
  std::optional<history::LogTime> time;
  std::size_t evictions = 0;
  std::size_t holds = 0;
  eviction::LostWork work;
};

// A way to add losses up.
struct Breakdown {
  std::string_view name;
  std::string Loss::*key;
};

inline constexpr std::array kBreakdowns = {
    Breakdown{"cause", &Loss::cause},    Breakdown{"line", &Loss::line},
    Breakdown{"knob", &Loss::knob},      Breakdown{"user", &Loss::user},
    Breakdown{"group", &Loss::group},    Breakdown{"preemptor", &Loss::preemptor},
    Breakdown{"machine", &Loss::machine}};

struct LossSum {
  std::string name;
  std::size_t evictions = 0;
  std::size_t holds = 0;
  double coreHours = 0;
  double gpuHours = 0;
};

struct LossFilter {
  // Both ends count.
  std::optional<history::LogTime> since;
  std::optional<history::LogTime> until;
  // With or without the domain.
  std::string user;
  // Gives a year to the dates that lack one: the last in which they are past.
  history::LogTime now;
};

// "2026-03-02", "2026-03-02 14:30", or so long before now as in "12h" and "7d". A bare date is its first
// moment or, with `isEnd`, its last.
std::optional<history::LogTime> parseMoment(std::string_view text, std::int64_t now, bool isEnd);

// It keeps no story.
class LossTally {
 public:
  explicit LossTally(LossFilter filter = {}) : filter_(std::move(filter)) {}

  // Gives the indexes of the evicted runs that the filter let through.
  std::vector<std::size_t> add(const eviction::JobStory& story);

  const std::vector<Loss>& losses() const { return losses_; }
  const LossSum& total() const { return total_; }
  // The costliest first, and those without a name last.
  std::vector<LossSum> sums(const Breakdown& breakdown) const;
  // One sentence, and then one for each thing that the figures leave out.
  std::string headline() const;
  std::vector<std::string> reservations() const;

  struct Counts {
    std::size_t evictedJobs = 0;
    std::size_t troubledJobs = 0;
    std::size_t unsettled = 0;
    // Evictions whose run has no known start or end, and so no cost.
    std::size_t untimed = 0;
    // Runs that may or may not have been evicted.
    std::size_t unclear = 0;
    // Left out because the files do not give what the filter asks about.
    std::size_t undecidable = 0;
  };
  const Counts& counts() const { return counts_; }

 private:
  bool admits(const Loss& loss);
  bool keep(Loss loss);

  LossFilter filter_;
  std::vector<Loss> losses_;
  LossSum total_;
  Counts counts_;
};

// "0.02", "39", "<0.01".
std::string formatHours(double hours);

}  // namespace condor_policy::why
