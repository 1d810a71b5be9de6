#include "engine/pool/project/pool_search.h"

#include <cstdlib>
#include <utility>

#include "engine/pool/project/project_layout.h"
#include "engine/pool/project/surroundings.h"
#include "engine/source/collections.h"

namespace condor_policy::project {
namespace {

std::optional<Diagnostic> addListedHost(const std::string& option, const Project& project,
                                        pool::Layout& layout, Sources& sources) {
  const std::size_t equals = option.find('=');
  const std::vector<std::string_view> parts = splitAny(std::string_view(option).substr(equals + 1), ",");
  if (equals == std::string::npos || equals == 0 || parts.empty()) {
    return Diagnostic{cat("--host takes NAME=PATH[,PATH...], not '", option, "'")};
  }
  const std::string name = option.substr(0, equals);
  if (hasItem(layout.hosts, name, &pool::HostLayout::name)) {
    return Diagnostic{
        cat("there are two hosts named '", name, "'; list one host's files together, with commas")};
  }
  const std::vector<std::string> paths(parts.begin(), parts.end());
  Result<pool::HostLayout> host = repository::listedHost(name, paths, sources, project.guidance.values);
  if (!host) return host.error();
  layout.hosts.push_back(*std::move(host));
  addAll(layout.roots, paths);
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

}  // namespace

Result<Project> projectFor(const PoolSearch& search, Sources& sources) {
  if (search.projectFile == "none") return Project();
  if (search.projectFile) return readProject(*search.projectFile, sources);
  return findProject(search.hosts.empty() ? search.paths : std::vector<std::string>{"."}, sources);
}

Result<pool::Layout> findLayout(const PoolSearch& search, Sources& sources) {
  const Result<Project> project = projectFor(search, sources);
  if (!project) return project.error();
  if (search.hosts.empty()) {
    const FileSystem& files = sources.fileSystem();
    if (isWholeProject(*project, search.paths, files)) return layoutOf(*project, sources);
    if (search.paths.empty()) return installedLayout(files, search.required);
    const bool mayLookAround = search.looksAround && !search.projectFile;
    if (auto around = mayLookAround ? layoutAround(search.paths, *project, sources) : std::nullopt)
      return *std::move(around);
  }

  Result<pool::Layout> layout = repository::discover(search.paths, sources, project->guidance);
  if (!layout) return layout;
  for (const std::string& host : search.hosts) {
    if (auto error = addListedHost(host, *project, *layout, sources)) return *std::move(error);
  }
  applySettings(*project, *layout);
  // A project file that the user names lends its promises to any hosts.
  if (search.projectFile) layout->promises = project->settings.promises;
  return layout;
}

}  // namespace condor_policy::project
