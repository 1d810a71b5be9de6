// From what the user names to a pool's hosts. Every command, and the language server, finds its pool here.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/pool/project/project_file.h"

namespace condor_policy::project {

struct PoolSearch {
  // Files and folders, which are grouped into hosts.
  std::vector<std::string> paths = {};
  // Each is NAME=PATH[,PATH...].
  std::vector<std::string> hosts = {};
  // A path, or "none". By default, the one that applies.
  std::optional<std::string> projectFile = {};
  // Whether it is an error to find no configuration. If not, the pool has no hosts.
  bool required = false;
  // Files that are named alone get the hosts that they have in their project or repository.
  bool looksAround = false;
};

// The project file that applies, which may be none.
Result<Project> projectFor(const PoolSearch& search, Sources& sources);

// From the paths and hosts; with none, from the project file, or else from where HTCondor looks.
Result<pool::Layout> findLayout(const PoolSearch& search, Sources& sources);

}  // namespace condor_policy::project
