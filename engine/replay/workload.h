// The jobs of a history, as work that can be done again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/classad/ad_file.h"
#include "engine/simulate/simulator.h"
#include "engine/source/sources.h"

namespace condor_policy::replay {

// From the first submission to the last, and for one job.
inline constexpr std::int64_t kLongestHistory = std::int64_t{5} * 366 * 86'400;

// What became of a job in the real pool.
struct PastOutcome {
  std::optional<std::int64_t> firstStart;
  // When it left the queue, if it has.
  std::optional<std::int64_t> left;
  // When its last run ended, or the history did, if it did not complete.
  std::optional<std::int64_t> ranUntil;
  bool completed = false;
  std::uint32_t evictions = 0;
  std::int64_t keptSeconds = 0;
  std::int64_t lostSeconds = 0;
};

struct PastJob {
  std::int64_t submitted = 0;
  // Indexes into Workload::users and Workload::groups.
  std::uint32_t user = 0;
  std::uint32_t group = 0;
  // Its `usage` is the job's ad as the history has it.
  simulate::JobPlan plan = {};
  PastOutcome outcome = {};
};

// How many jobs there are of each kind that needs a word in the report.
struct WorkloadCensus {
  std::size_t neverCompleted = 0;
  std::size_t stillRunning = 0;
  std::size_t ofDags = 0;
  std::size_t checkpointing = 0;
  std::size_t parallel = 0;
  std::size_t onceHeld = 0;
  // An event log says when a job ran and how large it was, and little else.
  std::size_t withoutAds = 0;
  std::size_t withoutRequirements = 0;
  bool readsChildLists = false;
};

struct Workload {
  // In order of submission.
  std::vector<PastJob> jobs;
  std::vector<std::string> users;
  // kNoGroup for jobs that name none.
  std::vector<std::string> groups;
  // In lower case: those on which jobs last ran.
  std::set<std::string> machines;
  // The mean time from one job to the next on a claim, if the history shows it.
  std::optional<double> reuseDelay;
  std::optional<CondorVersion> version;
  WorkloadCensus census;
  // By a clause that can follow "that": "have no QDate".
  std::map<std::string, std::size_t> skipped;
  std::vector<Diagnostic> warnings;
  // The files that the ads point into, which may be far larger than all else.
  std::vector<const SourceFile*> files;
  std::vector<std::shared_ptr<const SourceFile>> texts;

  std::int64_t start() const { return jobs.front().submitted; }
  // Gives back the memory under the files. The ads stay readable.
  void dropPages() const;
};

inline constexpr std::string_view kNoGroup = "<none>";

// Reads history ads, epoch ads and event logs, in any order and with repeats. It is an error to find no job.
Result<Workload> readWorkload(const std::vector<std::string>& paths, Sources& sources, CondorVersion syntax);

}  // namespace condor_policy::replay
