#include "engine/project/project_layout.h"

#include <algorithm>
#include <utility>

#include "engine/pool/discovery.h"
#include "engine/pool/file_search.h"

namespace condor_policy::project {
namespace {

bool holdsProject(const std::string& folder, const FileSystem& files) {
  return files.kind(joinPath(folder, kFileName)) == PathKind::File;
}

std::optional<std::string> findProjectFolder(const std::vector<std::string>& paths, const FileSystem& files) {
  if (paths.size() == 1 && holdsProject(paths.front(), files)) return paths.front();
  const std::string here = files.realPath(".").value_or("/");
  const auto isUnderHere = [&](const std::string& path) {
    return path == "-" || isWithin(files.realPath(path).value_or(""), here);
  };
  if (!std::all_of(paths.begin(), paths.end(), isUnderHere)) return std::nullopt;
  std::string folder = ".";
  for (std::string real = here; !holdsProject(folder, files); real = parentPath(real)) {
    if (!paths.empty() || real == "/") return std::nullopt;
    folder = joinPath(folder, "..");
  }
  return folder;
}

Result<pool::HostLayout> resolveHost(const ListedHost& listed, Sources& sources) {
  pool::HostLayout host = listed.layout;
  for (std::size_t i = 0; i < host.paths.size(); ++i) {
    if (sources.fileSystem().kind(host.paths[i]) != PathKind::Missing) continue;
    return Diagnostic{cat(host.paths[i], " does not exist"), listed.pathSpans[i]};
  }
  Result<pool::HostLayout> found = pool::listedHost(host.name, host.paths, sources);
  if (!found) return found;
  host.rootFile = std::move(found->rootFile);
  host.paths = std::move(found->paths);
  if (host.suggestedDaemons.empty()) host.suggestedDaemons = std::move(found->suggestedDaemons);
  return host;
}

}  // namespace

Result<Project> findProject(const std::vector<std::string>& paths, Sources& sources) {
  const FileSystem& files = sources.fileSystem();
  const std::optional<std::string> folder = findProjectFolder(paths, files);
  if (!folder) return Project();
  const std::string path = normalPath(joinPath(*folder, kFileName));
  if (!isWithin(files.realPath(path).value_or(""), files.realPath(*folder).value_or(""))) {
    return Diagnostic{cat(path, " is a link that leads outside its folder, and is not read")};
  }
  return readProject(path, sources);
}

bool isWholeProject(const Project& project, const std::vector<std::string>& paths, const FileSystem& files) {
  if (project.file == nullptr) return false;
  return paths.empty() ||
         (paths.size() == 1 && files.realPath(paths.front()) == files.realPath(project.folder()));
}

Result<pool::Layout> layoutOf(const Project& project, Sources& sources) {
  Result<pool::Layout> layout = project.hosts.empty()
                                    ? pool::discover({project.folder()}, sources, project.excluded)
                                    : pool::Layout{.roots = {project.folder()}};
  if (!layout) return layout;
  for (const ListedHost& listed : project.hosts) {
    Result<pool::HostLayout> host = resolveHost(listed, sources);
    if (!host) return host.error();
    layout->hosts.push_back(*std::move(host));
  }
  if (!project.hosts.empty())
    layout->configsNearby = pool::configsUnder(project.folder(), sources, project.excluded);
  applySettings(project, *layout);
  layout->promises = project.settings.promises;
  return layout;
}

void applySettings(const Project& project, pool::Layout& layout) {
  if (project.file == nullptr) return;
  layout.projectFile = project.file->name();
  layout.version = project.settings.version;
  layout.siteKnobs = project.settings.siteKnobs;
  layout.siteAttributes = project.settings.siteAttributes;
  for (pool::HostLayout& host : layout.hosts) {
    host.templateValues.insert(project.templateValues.begin(), project.templateValues.end());
  }
}

}  // namespace condor_policy::project
