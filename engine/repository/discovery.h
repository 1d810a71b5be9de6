// Finds the hosts in a repository, as an administrator would expect. docs/pools.md gives the rules.
#pragma once

#include <string>
#include <vector>

#include "engine/pool/layout.h"
#include "engine/repository/common/data.h"
#include "engine/source/sources.h"

namespace condor_policy::repository {

// What the project file says.
struct Guidance {
  // Patterns for the paths to leave out.
  std::vector<std::string> excluded = {};
  // A Map of the values of templates' variables.
  Data values = Data::map({});
};

// The hosts under these files and folders, which become the layout's roots. A folder without any is an error.
Result<pool::Layout> discover(const std::vector<std::string>& paths, Sources& sources,
                              const Guidance& guidance = {});

// A host whose files the user lists, in reading order. A first file named condor_config is its root file.
Result<pool::HostLayout> listedHost(std::string name, const std::vector<std::string>& paths, Sources& sources,
                                    const Data& values = Data::map({}));

// The config files under a folder, by their content alone; none in place of an error.
std::vector<std::string> configsUnder(const std::string& folder, Sources& sources,
                                      const std::vector<std::string>& excluded = {});

// The files and folders of the repository that the layout names for the host.
std::vector<std::string> sourcesOf(const pool::HostLayout& host);

}  // namespace condor_policy::repository
