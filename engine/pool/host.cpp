#include "engine/pool/host.h"

#include <algorithm>
#include <utility>

#include "engine/pool/roles.h"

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
  if (std::any_of(roots.begin(), roots.end(), holdsFolder)) roots.insert(roots.begin(), folder);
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
  if (const auto known = knobs_.find(name); known != knobs_.end()) return known->second;
  return knobs_.try_emplace(std::string(name), std::string(name), files.expand(name), version())
      .first->second;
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

void Host::findDaemons() {
  const auto add = [this](const DaemonRole& role, Presence presence) {
    running_.push_back(&views_.emplace_back(*this, role.kind, role.subsystem, role.localName, presence));
  };
  add({DaemonKind::Master, "MASTER", ""}, Presence::Listed);
  const DaemonList listed = readDaemonList(*running_.front(), !layout_.rootFile.empty());
  statesItsDaemons_ = listed.complete;
  for (const DaemonRole& role : listed.daemons) add(role, Presence::Listed);
  if (listed.complete) return;
  for (const DaemonKind kind : inferDaemons(config_, layout_.suggestedDaemons)) {
    // A second daemon of the kind, under a local name, does not stand for the ordinary one.
    const auto isOrdinary = [kind](const Daemon* one) {
      return one->kind() == kind && one->localName().empty();
    };
    if (std::none_of(running_.begin(), running_.end(), isOrdinary))
      add({kind, std::string(subsystemName(kind)), ""}, Presence::Inferred);
  }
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
  const auto found = std::find_if(running_.begin(), running_.end(),
                                  [kind](const Daemon* one) { return one->kind() == kind; });
  return found == running_.end() ? nullptr : *found;
}

const Daemon& Host::viewAs(std::string_view subsystem) const {
  const std::lock_guard lock(mutex_);
  for (const Daemon& view : views_) {
    if (equalsIgnoreCase(view.subsystem(), subsystem)) return view;
  }
  return views_.emplace_back(*this, daemonKind(subsystem), toUpper(subsystem), "", Presence::Absent);
}

}  // namespace condor_policy::pool
