// Whether two policies differ in a figure by more than chance.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "engine/replay/replay.h"

namespace condor_policy::replay {

enum class JobGrouping : std::uint8_t { All, User, Group };

// Whose jobs a figure is of.
struct JobsOf {
  JobGrouping kind = JobGrouping::All;
  std::size_t index = 0;

  const JobFigures& in(const PoolFigures& figures) const {
    if (kind == JobGrouping::All) return figures.totals;
    return (kind == JobGrouping::User ? figures.users : figures.groups)[index];
  }
};

// A pointer to a member will do.
using FigureReader = std::function<std::optional<double>(const JobFigures&)>;

// One figure in the typical run, and its range over all of them.
struct SeedRange {
  double typical = 0;
  double low = 0;
  double high = 0;
};

// Nothing if the typical run does not have the figure.
std::optional<SeedRange> rangeOf(const PolicyRuns& policy, JobsOf whose, const FigureReader& figure);

// `after` minus `before`, or 0 if chance may account for that: the ranges meet, or one is as wide as the
// difference.
double effectOf(const std::optional<SeedRange>& before, const std::optional<SeedRange>& after);

// What a proposal does to somebody, by the first of these that it changes.
struct Fortune {
  enum class Measure : std::uint8_t { None, Unfinished, NeverStarted, LeftInQueue, Turnaround, Wait };
  Measure measure = Measure::None;
  double before = 0;
  double after = 0;

  bool countsJobs() const {
    return measure == Measure::Unfinished || measure == Measure::NeverStarted ||
           measure == Measure::LeftInQueue;
  }
  bool gains() const { return after < before; }
  bool loses() const { return after > before; }
};

Fortune fortuneOf(const PolicyRuns& present, const PolicyRuns& proposed, JobsOf whose);

}  // namespace condor_policy::replay
