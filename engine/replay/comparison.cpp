#include "engine/replay/comparison.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace condor_policy::replay {
namespace {

// Two runs of a real pool differ by this part of a user's time, and by a start-up, whatever the seeds show.
constexpr double kLeastShareNoticed = 0.05;
constexpr double kLeastSecondsNoticed = 3;

}  // namespace

std::optional<SeedRange> rangeOf(const PolicyRuns& policy, JobsOf whose, const FigureReader& figure) {
  const std::optional<double> typical = figure(whose.in(policy.typicalRun().figures));
  if (!typical) return std::nullopt;
  SeedRange range{*typical, *typical, *typical};
  for (const SeededRun& run : policy.runs) {
    const double value = figure(whose.in(run.figures)).value_or(*typical);
    range.low = std::min(range.low, value);
    range.high = std::max(range.high, value);
  }
  return range;
}

double effectOf(const std::optional<SeedRange>& before, const std::optional<SeedRange>& after) {
  if (!before || !after) return 0;
  const double difference = after->typical - before->typical;
  const bool meet = after->low <= before->high && before->low <= after->high;
  const double widest = std::max(before->high - before->low, after->high - after->low);
  return meet || std::abs(difference) <= widest ? 0 : difference;
}

Fortune fortuneOf(const PolicyRuns& present, const PolicyRuns& proposed, JobsOf whose) {
  using enum Fortune::Measure;
  const std::pair<Fortune::Measure, FigureReader> measures[] = {
      {Unfinished, [](const JobFigures& some) { return static_cast<double>(some.jobs - some.completed); }},
      {NeverStarted, &JobFigures::neverStarted},
      {LeftInQueue, &JobFigures::unfinished},
      {Turnaround, &JobFigures::meanTurnaround},
      {Wait, &JobFigures::meanWait}};
  for (const auto& [measure, figure] : measures) {
    const std::optional<SeedRange> before = rangeOf(present, whose, figure);
    const std::optional<SeedRange> after = rangeOf(proposed, whose, figure);
    const double effect = std::abs(effectOf(before, after));
    if (effect == 0) continue;
    const Fortune fortune{measure, before->typical, after->typical};
    if (fortune.countsJobs() ||
        effect >= std::max(kLeastSecondsNoticed, kLeastShareNoticed * before->typical))
      return fortune;
  }
  return {};
}

}  // namespace condor_policy::replay
