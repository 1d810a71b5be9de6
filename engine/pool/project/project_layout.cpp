#include "engine/pool/project/project_layout.h"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/repository/common/tree.h"
#include "engine/repository/discovery.h"
#include "engine/source/collections.h"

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
  if (!std::ranges::all_of(paths, isUnderHere)) return std::nullopt;
  std::string folder = ".";
  for (std::string real = here; !holdsProject(folder, files); real = parentPath(real)) {
    if (!paths.empty() || real == "/") return std::nullopt;
    folder = joinPath(folder, "..");
  }
  return folder;
}

class HostResolver {
 public:
  HostResolver(const Project& project, Sources& sources) : project_(project), sources_(sources) {}

  Result<pool::HostLayout> resolve(const ListedHost& listed) {
    pool::HostLayout host = listed.layout;
    for (std::size_t i = 0; i < host.paths.size(); ++i) {
      if (sources_.fileSystem().kind(host.paths[i]) != PathKind::Missing) continue;
      return Diagnostic{cat(host.paths[i], " does not exist"), listed.pathSpans[i]};
    }
    const repository::Data values = project_.guidance.values.mergedWith(listed.values, false);
    Result<pool::HostLayout> found = repository::listedHost(host.name, host.paths, sources_, values);
    if (!found) return found;
    host.rootFile = std::move(found->rootFile);
    host.paths = std::move(found->paths);
    host.elsewhere = std::move(found->elsewhere);
    host.render = std::move(found->render);
    if (listed.deployment) return withDeployment(std::move(host), *listed.deployment, listed.values);
    if (host.suggestedDaemons.empty()) host.suggestedDaemons = std::move(found->suggestedDaemons);
    return host;
  }

  // The configs that discovery finds in the project's folder.
  std::vector<std::string> configsNearby() const {
    if (!common_ || !*common_)
      return repository::configsUnder(project_.folder(), sources_, project_.guidance.excluded);
    std::set<std::string> paths;
    for (const pool::HostLayout& host : (*common_)->hosts) {
      for (std::string& path : repository::sourcesOf(host)) {
        if (sources_.fileSystem().kind(path) == PathKind::File) paths.insert(std::move(path));
      }
    }
    return {paths.begin(), paths.end()};
  }

 private:
  // With the files of the host that discovery finds under that name, as the repository's tools install them.
  Result<pool::HostLayout> withDeployment(pool::HostLayout host, const ListedHost::FoundHost& wanted,
                                          const repository::Data& ownValues) {
    const repository::Guidance guidance{project_.guidance.excluded,
                                        project_.guidance.values.mergedWith(ownValues, false)};
    std::optional<Result<pool::Layout>> own;
    auto& discovered = ownValues.members().empty() ? common_ : own;
    if (!discovered) discovered = repository::discover({project_.folder()}, sources_, guidance);
    if (!*discovered) return discovered->error();
    const std::vector<pool::HostLayout>& hosts = (*discovered)->hosts;
    const pool::HostLayout* const found = firstWith(hosts, &pool::HostLayout::name, wanted.name);
    if (found == nullptr) {
      return Diagnostic{cat("the repository deploys no host named '", wanted.name, "'",
                            didYouMean(wanted.name, mapEach(hosts, &pool::HostLayout::name))),
                        wanted.span,
                        {{{}, "'condor-policy init --print' lists those that it does"}}};
    }
    if (!host.rootFile.empty()) host.paths.insert(host.paths.begin(), host.rootFile);
    host.rootFile = found->rootFile;
    host.paths.insert(host.paths.begin(), found->paths.begin(), found->paths.end());
    host.installed = found->installed;
    host.elsewhere = found->elsewhere;
    host.render = found->render;
    host.isSample = found->isSample;
    if (host.suggestedDaemons.empty()) host.suggestedDaemons = found->suggestedDaemons;
    return host;
  }

  const Project& project_;
  Sources& sources_;
  // For the hosts that have no values of their own.
  std::optional<Result<pool::Layout>> common_;
};

std::vector<std::string> submitFilesOf(const Project& project, Sources& sources) {
  if (project.submitFiles.empty()) return {};
  const Result<repository::Tree> tree =
      repository::Tree::list({project.folder()}, sources, project.guidance.excluded);
  if (!tree) return {};
  return allThat(tree->files(),
                 [&](const std::string& path) { return matchesAnyWildcard(path, project.submitFiles); });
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
                                    ? repository::discover({project.folder()}, sources, project.guidance)
                                    : pool::Layout{.roots = {project.folder()}};
  if (!layout) return layout;
  HostResolver resolver(project, sources);
  for (const ListedHost& listed : project.hosts) {
    Result<pool::HostLayout> host = resolver.resolve(listed);
    if (!host) return host.error();
    layout->hosts.push_back(*std::move(host));
  }
  if (!project.hosts.empty()) layout->configsNearby = resolver.configsNearby();
  layout->submitFiles = submitFilesOf(project, sources);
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
}

}  // namespace condor_policy::project
