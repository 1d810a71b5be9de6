// The sentences and tables of a replay's report, which its forms share.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "engine/replay/comparison.h"

namespace condor_policy::replay {

// The first row has the headings.
struct FigureTable {
  std::vector<std::vector<std::string>> rows;
  std::string alignment;
  // Users or groups beyond the limit.
  std::size_t leftOut = 0;
};

struct ComparedSide {
  std::string name;
  const PoolFigures& figures;
};

// The history and its replay, or else the present policy and the proposed one.
std::array<ComparedSide, 2> sidesOf(const Hindsight& hindsight);

// Who gains and who loses, or with no proposal how near the replay comes to the history.
std::string headline(const Hindsight& hindsight);
// What was replayed, how often, and how far to trust it.
std::string describeBasis(const Hindsight& hindsight);

FigureTable totalsTable(const Hindsight& hindsight);
// Those whom the proposal touches most come first, or else those with most jobs.
std::vector<JobsOf> inOrderOfInterest(const Hindsight& hindsight, JobGrouping kind);
FigureTable peopleTable(const Hindsight& hindsight, JobGrouping kind, std::size_t most);
bool hasGroups(const Hindsight& hindsight);
const std::string& nameOf(const Hindsight& hindsight, JobsOf whose);
// "gains", "loses" or "no effect".
std::string_view fortuneName(const Fortune& fortune);

// "would not start in the time replayed: no slot meets the job's Requirements"
std::string describeFate(const StuckJobs& jobs, const PolicyRuns& policy);
// A line for each kind of job that is left, under either policy.
std::vector<std::string> describeStuckJobs(const Hindsight& hindsight);

}  // namespace condor_policy::replay
