#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/pool/host.h"

namespace condor_policy::pool {

// The hosts that were given, which may be none. Immutable and cheap to copy; hosts, daemons and knobs last as
// long as any copy.
class Pool {
 public:
  static Result<Pool> load(Layout layout, Sources& sources);
  // For tests and examples: each host's name and the text of its one file, NAME.conf. The pool owns the
  // texts.
  static Pool fromTexts(const std::vector<std::pair<std::string, std::string>>& hosts,
                        std::optional<CondorVersion> version = {}, std::vector<Promise> promises = {},
                        const config::Renderer& render = {});

  const Layout& layout() const;
  Sources& sources() const;
  // The one that was asked for, else the first host's, else the newest known. A host may have its own.
  CondorVersion version() const;

  const std::vector<const Host*>& hosts() const;
  const Host* findHost(std::string_view name) const;
  // Those that run on the given hosts.
  std::vector<const Daemon*> daemons(DaemonKind kind) const;
  // Of those, the ones that work with this host: see together().
  std::vector<const Daemon*> daemonsWith(const Host& host, DaemonKind kind) const;
  // The first that runs, or else one on a stand-in host with only the built-in defaults and the overrides
  // that name no host. A knob is known only from a host that runs its reader, so in that case say what was
  // assumed: host().isStandIn() tells.
  const Daemon& daemonOrDefaults(DaemonKind kind) const;

  // False if either is checked alone, if they are deployed apart, or if each names a collector of its own
  // among the hosts: one repository may hold several pools.
  bool together(const Host& one, const Host& other) const;

  // The execute host whose config a machine ("node1.example.org" or "slot1@node1") has: by its short name,
  // else by the hosts' machine patterns, else the only execute host; otherwise null.
  const Host* hostOfMachine(std::string_view machine) const;

  // What if: the same pool with further overrides. The hosts that they do not touch are shared.
  Result<Pool> with(const std::vector<Override>& overrides) const;
  // As the files alone have it.
  Result<Pool> withoutOverrides() const;

  // Whether the site declares a name to be its own.
  bool isSiteKnob(std::string_view name) const;
  bool isSiteAttribute(std::string_view name) const;

 private:
  struct SharedState;

  explicit Pool(std::shared_ptr<const SharedState> state);
  static Result<Pool> complete(std::shared_ptr<SharedState> state);

  std::shared_ptr<const SharedState> state_;
};

}  // namespace condor_policy::pool
