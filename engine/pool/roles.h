// Works out which daemons a host runs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/pool/host.h"

namespace condor_policy::pool {

DaemonKind daemonKind(std::string_view subsystem);

struct DaemonRole {
  DaemonKind kind;
  std::string subsystem;
  std::string localName;
};

struct DaemonList {
  // Without the master.
  std::vector<DaemonRole> daemons;
  // False if a file that we were not given may add to it.
  bool complete = false;
};

DaemonList readDaemonList(const Daemon& master, bool hasRootFile);

// For files that do not say: the suggested daemons, or with no suggestion, those that alone read a knob that
// the files set.
std::vector<DaemonKind> inferDaemons(const config::Config& config, const std::vector<DaemonKind>& suggested);

// The daemons that the words of a file's or folder's name point to: "10-worker.conf", "central_manager".
std::vector<DaemonKind> daemonsSuggestedBy(std::string_view name);

// "central manager", "submit and execute", "no role stated".
std::string describeRole(const Host& host);

}  // namespace condor_policy::pool
