// What a simulation did, as data. report.h has its two views.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/simulate/simulation.h"

namespace condor_policy::cycle {

// A job is named by its id, "12.0", or by "schedd#12.0" if several schedds have a job of that id.
struct MatchRow {
  std::string job;
  negotiator::Match match;
};

struct StartRow {
  std::string job;
  simulate::Start start;
  // False for a node of a parallel job that waits for its others.
  bool runs = true;
};

struct EvictionRow {
  std::size_t cycle = 1;
  // Empty if the slot names none.
  std::string job;
  std::string submitter;
  std::string slot;
  // The job that gets the slot.
  std::string by;
  negotiator::MatchKind kind = negotiator::MatchKind::RankPreemption;
  startd::EvictionTimes times;
};

// The jobs that wait for the same reason.
struct IdleGroup {
  negotiator::IdleReason reason = negotiator::IdleReason::NoSlots;
  // A clause that reads well after one job or several.
  std::string why;
  std::size_t count = 0;
  // In order of id.
  std::map<std::string, std::vector<std::string>> jobsBySubmitter = {};
};

// At the end.
struct MachineLoad {
  std::string name;
  double cores = 0;
  double busyCores = 0;
  std::size_t jobs = 0;
  // The part of those that the simulation started.
  double newCores = 0;
  std::size_t newJobs = 0;
};

struct SubmitterTally {
  std::string name;
  // The effective priority in the first cycle, and whether that is just a newcomer's.
  double priority = 0;
  bool priorityAssumed = false;
  // Slots on which it ran jobs at the start, that it gained and that it lost; and jobs that wait at the end.
  std::size_t running = 0;
  std::size_t started = 0;
  std::size_t evicted = 0;
  std::size_t idle = 0;
};

struct Summary {
  CondorVersion version;
  std::size_t cycles = 0;
  // The jobs that were idle at the start, and how many of them run at the end.
  std::size_t waitingJobs = 0;
  std::size_t startedJobs = 0;
  // If present, the four lists below hold only what concerns this job.
  std::optional<std::string> onlyJob = {};

  // In the order in which they happened.
  std::vector<MatchRow> matches = {};
  std::vector<StartRow> starts = {};
  std::vector<EvictionRow> evictions = {};
  // The largest first.
  std::vector<IdleGroup> idle = {};

  // By name, with numbers in numerical order.
  std::vector<MachineLoad> machines = {};
  // The best priority first.
  std::vector<SubmitterTally> submitters = {};
  // Those with a quota or a demand.
  std::vector<negotiator::GroupStanding> groups = {};
  // Clauses that can follow "assuming that".
  std::vector<std::string> assumptions = {};
};

std::vector<MachineLoad> measureMachines(const simulate::Simulation& simulation);

// `onlyJob` is an index into the snapshot's jobs.
Summary summarise(const simulate::Snapshot& snapshot, const simulate::Simulation& simulation,
                  std::optional<std::size_t> onlyJob = {});

}  // namespace condor_policy::cycle
