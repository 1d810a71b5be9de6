// Groups the config files that no deployment tool accounts for into hosts, by their folders, names and
// contents. docs/pools.md gives the rules.
#pragma once

#include <optional>
#include <vector>

#include "engine/repository/file_search.h"

namespace condor_policy::repository {

// A host, with the folder that places it among the others and tells it from a namesake.
struct PlacedHost {
  pool::HostLayout host;
  std::string folder;
  // It has no role of its own, so it may be what other hosts share.
  bool isShareable = false;
};

std::vector<PlacedHost> looseHosts(const std::vector<FoundFile>& files, const FileSystem& fileSystem);

// The files as one host reads them, or nothing if they lie in the folders of several.
std::optional<pool::HostLayout> asOneHost(const std::vector<FoundFile>& files, const FileSystem& fileSystem);

}  // namespace condor_policy::repository
