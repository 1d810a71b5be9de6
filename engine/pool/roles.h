// Works out which daemons a host runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/pool/host.h"

namespace condor_policy::pool {

DaemonKind daemonKind(std::string_view subsystem);

// The daemons that the words of a file's or folder's name point to: "10-worker.conf", "central_manager".
std::vector<DaemonKind> daemonsSuggestedBy(std::string_view name);

// "central manager", "submit and execute", "no role stated".
std::string describeRole(const Host& host);

}  // namespace condor_policy::pool
