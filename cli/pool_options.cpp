#include "cli/pool_options.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <utility>

#include "cli/newer_release.h"
#include "engine/pool/project/project_layout.h"
#include "engine/pool/project/surroundings.h"

namespace condor_policy::cli {
namespace {

std::optional<Diagnostic> addListedHost(const std::string& option, const project::Project& project,
                                        pool::Layout& layout, Sources& sources) {
  const std::size_t equals = option.find('=');
  const std::vector<std::string_view> parts = splitAny(std::string_view(option).substr(equals + 1), ",");
  if (equals == std::string::npos || equals == 0 || parts.empty()) {
    return Diagnostic{cat("--host takes NAME=PATH[,PATH...], not '", option, "'")};
  }
  const std::string name = option.substr(0, equals);
  const auto isNamesake = [&name](const pool::HostLayout& host) { return host.name == name; };
  if (std::any_of(layout.hosts.begin(), layout.hosts.end(), isNamesake)) {
    return Diagnostic{
        cat("there are two hosts named '", name, "'; list one host's files together, with commas")};
  }
  const std::vector<std::string> paths(parts.begin(), parts.end());
  Result<pool::HostLayout> host = repository::listedHost(name, paths, sources, project.guidance.values);
  if (!host) return host.error();
  layout.hosts.push_back(*std::move(host));
  layout.roots.insert(layout.roots.end(), paths.begin(), paths.end());
  return std::nullopt;
}

// This machine's own configuration, read with its real paths and environment.
Result<pool::Layout> installedLayout(const FileSystem& files, bool required) {
  const char* const named = std::getenv("CONDOR_CONFIG");
  std::string root = named != nullptr && std::string_view(named) != "ONLY_ENV" ? named : "";
  if (!root.empty() && files.kind(root) == PathKind::Missing) {
    return Diagnostic{cat("CONDOR_CONFIG names ", root, ", which does not exist")};
  }
  for (const char* usual : {"/etc/condor/condor_config", "/usr/local/etc/condor_config"}) {
    if (named == nullptr && root.empty() && files.kind(usual) == PathKind::File) root = usual;
  }
  if (root.empty() && !required) return pool::Layout();
  if (root.empty()) {
    return Diagnostic{"no configuration was given, and HTCondor's is not installed here",
                      {},
                      {{{}, "name the files or folders to read, or set CONDOR_CONFIG"}}};
  }
  pool::HostLayout host{.name = "localhost", .rootFile = root, .reason = "the configuration installed here"};
  return pool::Layout{.hosts = {std::move(host)}, .environment = config::processEnvironment()};
}

std::vector<std::string> pathsGiven(const Invocation& invocation, const PoolRequest& request) {
  std::vector<std::string> paths = request.paths;
  for (std::string& path : invocation.values("--config")) paths.push_back(std::move(path));
  return paths;
}

Result<pool::Layout> findLayout(const Invocation& invocation, const PoolRequest& request) {
  const Result<project::Project> project = findProject(invocation, request);
  if (!project) return project.error();
  const std::vector<std::string> paths = pathsGiven(invocation, request);
  if (!invocation.has("--host")) {
    const FileSystem& files = invocation.sources().fileSystem();
    if (project::isWholeProject(*project, paths, files))
      return project::layoutOf(*project, invocation.sources());
    if (paths.empty()) return installedLayout(files, request.required);
    const bool mayLookAround = request.looksAround && !invocation.has("--project");
    if (auto around =
            mayLookAround ? project::layoutAround(paths, *project, invocation.sources()) : std::nullopt)
      return *std::move(around);
  }

  Result<pool::Layout> layout = repository::discover(paths, invocation.sources(), project->guidance);
  if (!layout) return layout;
  for (const std::string& option : invocation.values("--host")) {
    if (auto error = addListedHost(option, *project, *layout, invocation.sources())) return *std::move(error);
  }
  project::applySettings(*project, *layout);
  // A project file that the user names lends its promises to any hosts.
  if (invocation.has("--project")) layout->promises = project->settings.promises;
  return layout;
}

}  // namespace

Result<project::Project> findProject(const Invocation& invocation, const PoolRequest& request) {
  const std::optional<std::string> named = invocation.value("--project");
  if (named == "none") return project::Project();
  if (named) return project::readProject(*named, invocation.sources());
  std::vector<std::string> paths = pathsGiven(invocation, request);
  if (invocation.has("--host")) paths = {"."};
  return project::findProject(paths, invocation.sources());
}

std::vector<Option> poolOptions() {
  return {
      {"--config", "PATH", "a config file or folder; the files are grouped into hosts", true},
      {"--host", "NAME=PATH[,PATH...]", "one host and its config files, in reading order", true},
      {"--project", "FILE", "the project file, or 'none' (default: the .condor-policy.yaml that applies)"},
      {"--use-environment", "", "let $ENV() and _CONDOR_ variables read this process's environment"},
  };
}

std::vector<Option> whatIfOptions() {
  return {{"--set", "[HOST:]KNOB=VALUE", "what if this knob were set, on that host or on all", true}};
}

Result<pool::Layout> readLayout(const Invocation& invocation, const PoolRequest& request) {
  Result<pool::Layout> layout = findLayout(invocation, request);
  if (!layout) return layout;
  if (invocation.version()) layout->version = invocation.version();
  if (!layout->version) layout->version = request.version;
  if (layout->version) warnIfNewerThanFacts(*layout->version);
  if (invocation.has("--use-environment")) layout->environment = config::processEnvironment();
  for (const std::string& option : invocation.values("--set")) {
    const Result<pool::Override> change = pool::Override::parse(option);
    if (!change) return change.error();
    layout->overrides.push_back(*change);
  }
  return layout;
}

Result<pool::Pool> loadPool(const Invocation& invocation, const PoolRequest& request) {
  Result<pool::Layout> layout = readLayout(invocation, request);
  if (!layout) return layout.error();
  Result<pool::Pool> pool = pool::Pool::load(*std::move(layout), invocation.sources());
  if (!pool) return pool;
  warnIfNewerThanFacts(pool->version());
  for (const pool::Host* host : pool->hosts()) warnIfNewerThanFacts(host->version());
  return pool;
}

void warnOfRefusals(const pool::Pool& pool) {
  std::set<std::string> seen;
  for (const pool::Host* host : pool.hosts()) {
    for (const config::SyntaxError& error : host->config().errors()) {
      if (!seen.insert(error.span.place()).second) continue;
      Invocation::warn({error.message + "; HTCondor would refuse this file, and we read past it",
                        error.span,
                        {},
                        Severity::Warning});
    }
  }
}

}  // namespace condor_policy::cli
