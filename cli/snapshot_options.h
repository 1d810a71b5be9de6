// The options that give the jobs, slots and priorities of a pool, shared by the commands that negotiate.
#pragma once

#include <vector>

#include "cli/command.h"
#include "engine/simulate/inputs/loaded_snapshot.h"

namespace condor_policy::cli {

// --jobs, --slots, --userprio, --prio, --now, --machine and --running. Add poolOptions() and whatIfOptions().
std::vector<Option> snapshotOptions();

// With no `pool`, that of the options, in the version of the ads unless another was asked for.
Result<simulate::LoadedSnapshot> loadSnapshot(const Invocation& invocation, const pool::Pool* pool = nullptr);

}  // namespace condor_policy::cli
