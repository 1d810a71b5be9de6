#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/pool/knob.h"
#include "engine/pool/layout.h"
#include "engine/source/text.h"

namespace condor_policy::pool {

class Host;

// How we know that a host runs a daemon.
enum class Presence : std::uint8_t {
  Listed,    // DAEMON_LIST has it.
  Inferred,  // The files do not give the whole DAEMON_LIST, but their names or their knobs point to it.
  Absent,    // It does not run there: this is only how it would read the host's files.
};

// One daemon's view of its host's configuration, with its own prefixes and `if`s applied.
class Daemon {
 public:
  Daemon(const Host& host, DaemonKind kind, std::string subsystem, std::string localName, Presence presence);

  const Host& host() const { return host_; }
  DaemonKind kind() const { return kind_; }
  const std::string& subsystem() const { return subsystem_; }
  // From -local-name in its arguments; usually empty.
  const std::string& localName() const { return localName_; }
  Presence presence() const { return presence_; }
  CondorVersion version() const;

  const config::Config& config() const;
  // Any name, defined or not. Each is expanded once.
  const Knob& knob(std::string_view name) const;

 private:
  const Host& host_;
  DaemonKind kind_;
  std::string subsystem_;
  std::string localName_;
  Presence presence_;
  mutable std::once_flag loaded_;
  mutable std::optional<config::Config> config_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, Knob, LessIgnoreCase> knobs_;
};

// One set of config files and the daemons that read it. Safe to share between threads.
class Host {
 public:
  // Fails only if a file that the layout names cannot be read.
  static Result<std::shared_ptr<const Host>> load(const HostLayout& layout, const Layout& pool,
                                                  Sources& sources);
  Host(HostLayout layout, config::LoadOptions options, config::Config config, Sources& sources);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  const std::string& name() const { return layout_.name; }
  const HostLayout& layout() const { return layout_; }
  CondorVersion version() const { return config_.version(); }
  // It has no files: it stands in for a host that was not given.
  bool isStandIn() const {
    return layout_.rootFile.empty() && layout_.paths.empty() && layout_.installed.empty();
  }

  // The files as the master reads them.
  const config::Config& config() const { return config_; }
  const Knob& knob(std::string_view name) const { return daemons().front()->knob(name); }
  // The files as any subsystem reads them. Each call reads them again.
  config::Config readAs(const std::string& subsystem, const std::string& localName) const;

  // The daemons that run here, the master first.
  const std::vector<const Daemon*>& daemons() const { return running_; }
  // The first of a kind that runs here, or null.
  const Daemon* daemon(DaemonKind kind) const;
  bool runs(DaemonKind kind) const { return daemon(kind) != nullptr; }
  // That daemon, or if there is none, how one would read these files. "STARTER", "SHADOW" and "TOOL" work
  // too.
  const Daemon& viewAs(std::string_view subsystem) const;
  const Daemon& viewAs(DaemonKind kind) const { return viewAs(subsystemName(kind)); }
  // The files give the whole DAEMON_LIST, so a daemon that is not in daemons() does not run here.
  bool statesItsDaemons() const { return statesItsDaemons_; }

 private:
  // In roles.cpp.
  void findDaemons();

  HostLayout layout_;
  config::LoadOptions options_;
  config::Config config_;
  Sources& sources_;
  bool statesItsDaemons_ = false;
  std::vector<const Daemon*> running_;
  mutable std::mutex mutex_;
  mutable std::deque<Daemon> views_;
};

}  // namespace condor_policy::pool
