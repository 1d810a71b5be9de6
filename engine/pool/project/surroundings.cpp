#include "engine/pool/project/surroundings.h"

#include <filesystem>
#include <set>
#include <utility>

#include "engine/pool/project/project_layout.h"
#include "engine/source/collections.h"

namespace condor_policy::project {
namespace {

// The nearest folder at or above the file's that holds ".git", spelt as the file is.
std::optional<std::string> repositoryRootOf(const std::string& path, const FileSystem& files) {
  std::string folder = parentPath(normalPath(path));
  while (files.kind(joinPath(folder, ".git")) == PathKind::Missing) {
    if (files.realPath(folder).value_or("/") == "/") return std::nullopt;
    folder = normalPath(joinPath(folder, ".."));
  }
  return folder;
}

// The file's path as a search of the root spells it, if it lies there.
std::optional<std::string> pathUnder(const std::string& root, const std::string& path,
                                     const FileSystem& files) {
  const std::optional<std::string> folder = files.realPath(parentPath(path));
  const std::optional<std::string> top = files.realPath(root);
  if (files.kind(path) != PathKind::File || !folder || !top || !isWithin(*folder, *top)) return std::nullopt;
  const std::string below = std::filesystem::path(*folder).lexically_relative(*top);
  return normalPath(joinPath(joinPath(root, below), fileName(path)));
}

// Without a project file or a deployment tool to say so, only the folders beside a host's hold its pool.
std::string neighbourhoodOf(const pool::HostLayout& host, const Project& project) {
  if (!project.hosts.empty() || !host.installed.empty()) return host.pool;
  std::string folder = repository::sourcesOf(host).back();
  if (!pool::isFragmentFolder(folder)) folder = parentPath(folder);
  return cat(host.pool, ":", pool::isFragmentFolder(folder) ? parentPath(parentPath(folder)) : folder);
}

}  // namespace

std::optional<Result<pool::Layout>> layoutAround(const std::vector<std::string>& paths,
                                                 const Project& project, Sources& sources) {
  const FileSystem& files = sources.fileSystem();
  if (paths.empty()) return std::nullopt;
  const std::optional<std::string> root =
      project.file != nullptr ? project.folder() : repositoryRootOf(paths.front(), files);
  // Each file under both of its spellings.
  std::vector<std::pair<std::string, std::string>> named;
  for (const std::string& path : paths) {
    const std::optional<std::string> inRoot = root ? pathUnder(*root, path, files) : std::nullopt;
    const Result<const SourceFile*> file = inRoot ? sources.open(path) : Diagnostic();
    if (!file) return std::nullopt;
    sources.alias(*inRoot, *file);
    named.emplace_back((*file)->name(), *inRoot);
  }
  Result<pool::Layout> layout =
      project.file != nullptr ? layoutOf(project, sources) : repository::discover({*root}, sources);
  if (!layout) return std::nullopt;

  std::set<std::string> neighbourhoods;
  std::set<std::string> unread(paths.begin(), paths.end());
  for (pool::HostLayout& host : layout->hosts) {
    for (const std::string& source : repository::sourcesOf(host)) {
      for (std::size_t i = 0; i < named.size(); ++i) {
        if (source != named[i].first && !isWithin(named[i].second, source)) continue;
        unread.erase(paths[i]);
        host.isSample = false;
        neighbourhoods.insert(neighbourhoodOf(host, project));
      }
    }
  }
  if (unread.size() == paths.size()) return std::nullopt;
  std::erase_if(layout->hosts, [&](const pool::HostLayout& host) {
    return !neighbourhoods.contains(neighbourhoodOf(host, project));
  });

  Result<pool::Layout> rest =
      repository::discover({unread.begin(), unread.end()}, sources, {.values = project.guidance.values});
  if (!rest) return rest;
  for (pool::HostLayout& host : rest->hosts) {
    while (hasItem(layout->hosts, host.name, &pool::HostLayout::name)) host.name += "+";
    host.pool = "(named)";
    layout->hosts.push_back(std::move(host));
  }
  layout->submitFiles = std::move(rest->submitFiles);
  layout->passedOver.clear();
  layout->configsNearby.clear();
  // A promise is about the whole pool.
  layout->promises.clear();
  for (const auto& [name, inRoot] : named) layout->namedFiles.push_back(name);
  return layout;
}

}  // namespace condor_policy::project
