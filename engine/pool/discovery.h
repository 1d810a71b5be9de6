// Groups config files into hosts, as an administrator would expect. docs/pools.md gives the rules.
#pragma once

#include <string>
#include <vector>

#include "engine/pool/layout.h"
#include "engine/source/sources.h"

namespace condor_policy::pool {

// The hosts under these files and folders, which become the layout's roots.
Result<Layout> discover(const std::vector<std::string>& paths, Sources& sources,
                        const std::vector<std::string>& excluded = {});

// A host whose files the user lists, in reading order. A first file named condor_config is its root file.
Result<HostLayout> listedHost(std::string name, const std::vector<std::string>& paths, Sources& sources);

}  // namespace condor_policy::pool
