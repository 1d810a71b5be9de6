// The options that say where a pool's configuration is, shared by every command that reads one.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "engine/pool/pool.h"
#include "engine/pool/project/project_file.h"

namespace condor_policy::cli {

// --config, --host, --project and --use-environment.
std::vector<Option> poolOptions();
// --set, for the commands that answer "what if".
std::vector<Option> whatIfOptions();

struct PoolRequest {
  // Further paths, taken as --config takes them.
  std::vector<std::string> paths = {};
  // Whether it is an error to find no configuration. If not, the pool has no hosts.
  bool required = false;
  // Files that are named alone get the hosts that they have in their project or repository.
  bool looksAround = false;
  // The version to use when neither --condor-version nor the project file gives one: that of the ads.
  std::optional<CondorVersion> version = {};
};

// The project file that applies, which may be none.
Result<project::Project> findProject(const Invocation& invocation, const PoolRequest& request = {});
// From the options; with none, from the project file, or else from where HTCondor looks.
Result<pool::Layout> readLayout(const Invocation& invocation, const PoolRequest& request = {});
Result<pool::Pool> loadPool(const Invocation& invocation, const PoolRequest& request = {});

// Says on standard error, once for each release, that one is newer than our facts.
void warnIfNewerThanFacts(CondorVersion version);
// For commands that go on without the linter: warns of each error for which HTCondor would refuse a host.
void warnOfRefusals(const pool::Pool& pool);

}  // namespace condor_policy::cli
