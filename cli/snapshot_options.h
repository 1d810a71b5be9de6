// The options that give the jobs, slots and priorities of a pool, shared by the commands that negotiate.
//
//   const Result<Scenario> scenario = loadScenario(invocation);
//   const Result<simulate::Simulation> simulation = simulate::run(scenario->pool,
//   scenario->snapshot); const Caveats caveats = caveatsOf(*scenario, *simulation);
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "engine/classad/ad_file.h"
#include "engine/schedd/jobs.h"
#include "engine/simulate/simulation.h"
#include "explain/job/kept_job.h"

namespace condor_policy::cli {

// --jobs, --slots, --userprio, --prio, --now, --machine and --running. Add poolOptions() and whatIfOptions().
std::vector<Option> snapshotOptions();

// What an answer rests on beyond its input.
struct Caveats {
  // Clauses in lower case that can follow "assuming that": "every submitter is a newcomer (give --userprio)".
  std::vector<std::string> assumptions;
  // Faults in the input that were worked around, and what is not modelled.
  std::vector<Diagnostic> warnings;
};

struct Scenario {
  // With --set applied, and the version of the ads unless another was asked for.
  pool::Pool pool;
  // Without --slots it has no slots: see Simulation::slotsBefore.
  simulate::Snapshot snapshot = {};
  // By index in snapshot.jobs, those that come from a submit file.
  std::map<std::size_t, schedd::SubmittedJob> submitted = {};
  // The idle jobs that the schedd refuses, holds back or runs itself. They are not in the snapshot.
  std::vector<explanation::KeptJob> kept = {};
  std::vector<classad::AdFile> adFiles = {};
  // So far; caveatsOf() has them all.
  Caveats caveats = {};
};

// It is an error to have no --jobs, or neither --slots nor an execute host nor --machine.
Result<Scenario> loadScenario(const Invocation& invocation);
// For a command that loads pools itself.
Result<Scenario> loadScenario(const Invocation& invocation, const pool::Pool& pool);

// The index of the job that --job names, as "12.0" or "12". With no name, the first idle job of a submit
// file, or else the first idle job.
Result<std::size_t> findIdleJob(const Scenario& scenario, const std::optional<std::string>& name);

// Call it once the work is done. Warnings go to Invocation::warn(); assumptions belong in the report.
Caveats caveatsOf(const Scenario& scenario, const simulate::Simulation& simulation);

}  // namespace condor_policy::cli
