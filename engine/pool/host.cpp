#include "engine/pool/host.h"

#include <algorithm>
#include <utility>

#include "engine/facts/policy.h"
#include "engine/pool/roles.h"
#include "engine/source/collections.h"

namespace condor_policy::pool {
namespace {

// The host's own folder comes first, so that /etc/condor/config.d is its config.d and not another host's.
std::vector<std::string> rootsFor(const HostLayout& host, std::vector<std::string> roots) {
  if (host.rootFile.empty() && host.paths.empty()) return roots;
  std::string folder = parentPath(host.rootFile.empty() ? host.paths.back() : host.rootFile);
  if (isFragmentFolder(folder)) folder = parentPath(folder);
  const auto holdsFolder = [&folder](const std::string& root) {
    return isWithin(normalPath(folder), normalPath(root));
  };
  if (std::ranges::any_of(roots, holdsFolder)) roots.insert(roots.begin(), folder);
  return roots;
}

}  // namespace

Daemon::Daemon(const Host& host, DaemonKind kind, std::string subsystem, std::string localName,
               Presence presence)
    : host_(host),
      kind_(kind),
      subsystem_(std::move(subsystem)),
      localName_(std::move(localName)),
      presence_(presence) {}

CondorVersion Daemon::version() const { return host_.version(); }

const config::Config& Daemon::config() const {
  if (kind_ == DaemonKind::Master) return host_.config();
  std::call_once(loaded_, [this] { config_ = host_.readAs(subsystem_, localName_); });
  return *config_;
}

const Knob& Daemon::knob(std::string_view name) const {
  const config::Config& files = config();
  const std::lock_guard lock(mutex_);
  if (const Knob* const known = valueAt(knobs_, name)) return *known;
  // A policy expression is asked for as a knob and as an attribute, and by any thread first.
  const auto policies = facts::allPolicyExpressions();
  const auto* policy =
      firstThat(policies, [name](const auto& one) { return equalsIgnoreCase(one.name, name); });
  const std::string spelt(policy != nullptr ? policy->name : name);
  return knobs_.try_emplace(spelt, spelt, files.expand(name), version()).first->second;
}

Result<std::shared_ptr<const Host>> Host::load(const HostLayout& layout, const Layout& pool,
                                               Sources& sources) {
  config::LoadOptions options;
  options.rootFile = layout.rootFile;
  options.paths = layout.paths;
  options.version = layout.version ? layout.version : pool.version;
  options.subsystem = subsystemName(DaemonKind::Master);
  options.machine = layout.hardware;
  options.roots = rootsFor(layout, pool.roots);
  options.environment = pool.environment;
  options.render = layout.render;
  options.installed = layout.installed;
  options.elsewhere = layout.elsewhere;
  for (const Override& change : pool.overrides) {
    if (change.host.empty() || change.host == layout.name)
      options.overrides.push_back(change.knob + "=" + change.value);
  }
  Result<config::Config> config = config::load(options, sources);
  if (!config) return config.error();
  return std::make_shared<const Host>(layout, std::move(options), *std::move(config), sources);
}

Host::Host(HostLayout layout, config::LoadOptions options, config::Config config, Sources& sources)
    : layout_(std::move(layout)),
      options_(std::move(options)),
      config_(std::move(config)),
      sources_(sources) {
  findDaemons();
}

config::Config Host::readAs(const std::string& subsystem, const std::string& localName) const {
  config::LoadOptions options = options_;
  options.subsystem = subsystem;
  options.localName = localName;
  // Sources still has the files that the master read, so only a folder that has since gone can fail.
  Result<config::Config> config = config::load(options, sources_);
  return config ? *std::move(config) : config_;
}

const Daemon* Host::daemon(DaemonKind kind) const {
  const auto* const found = firstWith(running_, &Daemon::kind, kind);
  return found == nullptr ? nullptr : *found;
}

const Daemon& Host::viewAs(std::string_view subsystem) const {
  const std::lock_guard lock(mutex_);
  for (const Daemon& view : views_) {
    if (equalsIgnoreCase(view.subsystem(), subsystem)) return view;
  }
  return views_.emplace_back(*this, daemonKind(subsystem), toUpper(subsystem), "", Presence::Absent);
}

}  // namespace condor_policy::pool
