#include "engine/pool/pool.h"

#include <future>
#include <set>
#include <utility>

#include "engine/source/collections.h"

namespace condor_policy::pool {
namespace {

// The first collector that a host reports to, without its port; empty if that is unknown.
std::string collectorOf(const Host& host) {
  const Knob& knob = host.knob("COLLECTOR_HOST");
  const std::vector<std::string> names = knob.list();
  if (!knob.isKnown() || names.empty()) return {};
  return toLower(names.front().substr(0, names.front().find_first_of(":?")));
}

std::optional<Diagnostic> findUnknownHost(const Layout& layout) {
  const std::vector<std::string> names = mapEach(layout.hosts, &HostLayout::name);
  for (const Override& change : layout.overrides) {
    if (change.host.empty() || hasItem(names, change.host)) continue;
    const std::string known = names.empty() ? "no host's configuration was given"
                                            : "the hosts are " + listInWords(names, "and", 12);
    return Diagnostic{cat("--set names the host '", change.host, "', but ", known)};
  }
  return std::nullopt;
}

}  // namespace

struct Pool::SharedState {
  struct OwnedTexts {
    MemoryFileSystem files;
    Sources sources{files};
  };

  std::shared_ptr<OwnedTexts> texts;
  Sources* sources = nullptr;
  Layout layout;
  // One for each of the layout's hosts; complete() loads those that are null.
  std::vector<std::shared_ptr<const Host>> owned;
  std::vector<const Host*> hosts;
  std::map<DaemonKind, std::vector<const Daemon*>> daemons;
  std::shared_ptr<const Host> standIn;
  // For each host whose collector is among the hosts, that collector's name.
  std::map<const Host*, std::string> collectors;
  // If with() made it from a pool that had none.
  std::shared_ptr<const SharedState> withoutOverrides;
};

Pool::Pool(std::shared_ptr<const SharedState> state) : state_(std::move(state)) {}

Result<Pool> Pool::load(Layout layout, Sources& sources) {
  return complete(
      std::make_shared<SharedState>(SharedState{.sources = &sources, .layout = std::move(layout)}));
}

Pool Pool::fromTexts(const std::vector<std::pair<std::string, std::string>>& hosts,
                     std::optional<CondorVersion> version, std::vector<Promise> promises,
                     const config::Renderer& render) {
  auto state =
      std::make_shared<SharedState>(SharedState{.texts = std::make_shared<SharedState::OwnedTexts>()});
  state->sources = &state->texts->sources;
  state->layout.version = version;
  state->layout.roots = {"."};
  state->layout.promises = std::move(promises);
  for (const auto& [name, text] : hosts) {
    if (name.ends_with(".sub")) {
      state->texts->files.write(name, text);
      state->layout.submitFiles.push_back(name);
      continue;
    }
    state->texts->files.write(name + ".conf", text);
    state->layout.hosts.push_back({.name = name, .paths = {name + ".conf"}, .render = render});
  }
  return *complete(std::move(state));
}

Result<Pool> Pool::complete(std::shared_ptr<SharedState> state) {
  const Layout& layout = state->layout;
  if (std::optional<Diagnostic> error = findUnknownHost(layout)) return *std::move(error);
  state->owned.resize(layout.hosts.size());
  const auto loadHosts = [&](std::size_t begin, std::size_t end) -> std::optional<Diagnostic> {
    for (std::size_t i = begin; i < end; ++i) {
      if (state->owned[i]) continue;
      auto host = Host::load(layout.hosts[i], layout, *state->sources);
      if (!host) return host.error();
      state->owned[i] = *std::move(host);
    }
    return std::nullopt;
  };
  constexpr std::size_t kWorthAThread = 16;
  const std::size_t count = layout.hosts.size();
  auto secondHalf = std::async(count < kWorthAThread ? std::launch::deferred : std::launch::async, loadHosts,
                               count / 2, count);
  if (std::optional<Diagnostic> error = loadHosts(0, count / 2)) return *std::move(error);
  if (std::optional<Diagnostic> error = secondHalf.get()) return *std::move(error);
  for (const std::shared_ptr<const Host>& host : state->owned) {
    state->hosts.push_back(host.get());
    for (const Daemon* daemon : host->daemons()) state->daemons[daemon->kind()].push_back(daemon);
  }

  HostLayout defaults{.name = "built-in defaults", .version = layout.version};
  if (!defaults.version && !state->hosts.empty()) defaults.version = state->hosts.front()->version();
  auto standIn = Host::load(defaults, layout, *state->sources);
  if (!standIn) return standIn.error();
  state->standIn = *std::move(standIn);

  std::set<std::string> collectors;
  for (const Host* host : state->hosts) {
    if (host->runs(DaemonKind::Collector)) collectors.insert(collectorOf(*host));
  }
  collectors.erase("");
  for (const Host* host : state->hosts) {
    if (collectors.size() > 1 && collectors.contains(collectorOf(*host)))
      state->collectors[host] = collectorOf(*host);
  }
  return Pool(std::move(state));
}

const Layout& Pool::layout() const { return state_->layout; }

Sources& Pool::sources() const { return *state_->sources; }

CondorVersion Pool::version() const { return state_->standIn->version(); }

const std::vector<const Host*>& Pool::hosts() const { return state_->hosts; }

const Host* Pool::findHost(std::string_view name) const {
  const auto* const found = firstWith(hosts(), &Host::name, name);
  return found == nullptr ? nullptr : *found;
}

std::vector<const Daemon*> Pool::daemons(DaemonKind kind) const {
  const auto found = state_->daemons.find(kind);
  return found == state_->daemons.end() ? std::vector<const Daemon*>() : found->second;
}

std::vector<const Daemon*> Pool::daemonsWith(const Host& host, DaemonKind kind) const {
  return allThat(daemons(kind), [&](const Daemon* daemon) { return together(host, daemon->host()); });
}

const Daemon& Pool::daemonOrDefaults(DaemonKind kind) const {
  const std::vector<const Daemon*> running = daemons(kind);
  if (const auto* const listed = firstWith(running, &Daemon::presence, Presence::Listed)) return **listed;
  return running.empty() ? state_->standIn->viewAs(kind) : *running.front();
}

bool Pool::together(const Host& one, const Host& other) const {
  if (&one == &other) return true;
  if (one.layout().alone || other.layout().alone) return false;
  if (one.layout().pool != other.layout().pool) return false;
  const auto& collectors = state_->collectors;
  return !collectors.contains(&one) || !collectors.contains(&other) ||
         collectors.at(&one) == collectors.at(&other);
}

const Host* Pool::hostOfMachine(std::string_view machine) const {
  machine.remove_prefix(machine.rfind('@') + 1);
  const std::string_view first = textBefore(machine, ".");
  for (const Host* host : hosts()) {
    const bool named = equalsIgnoreCase(host->name(), machine) || equalsIgnoreCase(host->name(), first);
    if (named && (host->runs(DaemonKind::Startd) || !host->statesItsDaemons())) return host;
  }
  for (const Host* host : hosts()) {
    const std::vector<std::string>& patterns = host->layout().machines;
    if (matchesAnyWildcard(machine, patterns) || matchesAnyWildcard(first, patterns)) return host;
  }
  const auto executing = allThat(hosts(), [](const Host* host) { return host->runs(DaemonKind::Startd); });
  return executing.size() == 1 ? executing.front() : nullptr;
}

Result<Pool> Pool::with(const std::vector<Override>& overrides) const {
  auto state = std::make_shared<SharedState>(
      SharedState{state_->texts, state_->sources, state_->layout, state_->owned});
  state->withoutOverrides = layout().overrides.empty() ? state_ : state_->withoutOverrides;
  for (const Override& change : overrides) {
    state->layout.overrides.push_back(change);
    for (std::shared_ptr<const Host>& host : state->owned) {
      if (host && (change.host.empty() || change.host == host->name())) host = nullptr;
    }
  }
  return complete(std::move(state));
}

Result<Pool> Pool::withoutOverrides() const {
  if (layout().overrides.empty()) return *this;
  if (state_->withoutOverrides) return Pool(state_->withoutOverrides);
  auto state = std::make_shared<SharedState>(SharedState{state_->texts, state_->sources, state_->layout});
  state->layout.overrides.clear();
  return complete(std::move(state));
}

bool Pool::isSiteKnob(std::string_view name) const { return matchesAnyWildcard(name, layout().siteKnobs); }

bool Pool::isSiteAttribute(std::string_view name) const {
  return matchesAnyWildcard(name, layout().siteAttributes);
}

}  // namespace condor_policy::pool
