// The jobs, slots and priorities of a pool, from the files that a user gives.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/schedd/jobs.h"
#include "engine/schedd/kept_job.h"
#include "engine/simulate/inputs/snapshot_files.h"
#include "engine/simulate/simulation.h"

namespace condor_policy::simulate {

// The end of the year 9999.
inline constexpr std::int64_t kLatestTime = 253'402'300'799;

// What an answer rests on beyond its input.
struct Caveats {
  // Clauses in lower case that can follow "assuming that": "every submitter is a newcomer (give --userprio)".
  std::vector<std::string> assumptions;
  // Faults in the input that were worked around, and what is not modelled.
  std::vector<Diagnostic> warnings;
};

struct LoadedSnapshot {
  // With --set applied, and the version of the ads unless another was asked for.
  pool::Pool pool;
  // Without --slots it has no slots: see Simulation::slotsBefore.
  Snapshot snapshot = {};
  // By index in snapshot.jobs, those that come from a submit file.
  std::map<std::size_t, schedd::SubmittedJob> submitted = {};
  // The idle jobs that the schedd refuses, holds back or runs itself. They are not in the snapshot.
  std::vector<schedd::KeptJob> kept = {};
  std::vector<classad::AdFile> adFiles = {};
  // So far; caveatsOf() has them all.
  Caveats caveats = {};
};

// It is an error to have neither slots nor an execute host nor a machine.
Result<LoadedSnapshot> assembleSnapshot(const SnapshotRequest& request, SnapshotFiles files,
                                        const pool::Pool& pool);

// The index of the job that --job names, as "12.0" or "12". With no name, the first idle job of a submit
// file, or else the first idle job.
Result<std::size_t> findIdleJob(const LoadedSnapshot& scenario, const std::optional<std::string>& name);

// The job that findIdleJob() would choose, if that is one of LoadedSnapshot::kept.
const schedd::KeptJob* findKeptJob(const LoadedSnapshot& scenario, const std::optional<std::string>& name);

// Call it once the work is done. Warnings go to standard error, and assumptions in the report.
Caveats caveatsOf(const LoadedSnapshot& scenario, const Simulation& simulation);

}  // namespace condor_policy::simulate
