#include "engine/repository/discovery.h"

#include <algorithm>
#include <map>
#include <utility>

#include "engine/pool/roles.h"
#include "engine/repository/deployed_hosts.h"
#include "engine/repository/packaged.h"
#include "engine/repository/written_elsewhere.h"
#include "engine/source/collections.h"

namespace condor_policy::repository {
namespace {

// Namesakes get the folders above them: "prod/cm" and "test/cm".
void makeNamesUnique(std::vector<PlacedHost>& hosts) {
  for (bool changed = true; changed;) {
    changed = false;
    std::map<std::string, std::set<std::string>> folders;
    for (const PlacedHost& placed : hosts) folders[placed.host.name].insert(placed.folder);
    for (auto& [host, folder, isShareable] : hosts) {
      if (folders[host.name].size() == 1 || folder == "." || folder == "/" || folder.empty()) continue;
      if (fileName(folder) != host.name) host.name = joinPath(fileName(folder), host.name);
      folder = parentPath(folder);
      changed = true;
    }
  }
  std::map<std::string, std::size_t> uses;
  for (PlacedHost& placed : hosts) {
    if (const std::size_t count = ++uses[placed.host.name]; count > 1) placed.host.name += cat("-", count);
  }
}

// Whether a folder on the way from one of the roots to the path has one of these names.
bool liesIn(const std::string& path, const Tree& tree, std::string_view names) {
  const std::string* const root =
      firstThat(tree.roots(), [&path](const std::string& one) { return isWithin(path, one); });
  if (root == nullptr || path == *root) return false;
  const std::string below = toLower(parentPath(path.substr(*root == "." ? 0 : root->size())));
  return std::ranges::any_of(splitAny(below, "/"),
                             [names](std::string_view folder) { return isWordOf(folder, names); });
}

// Nobody deploys what lies among a repository's examples and fixtures, unless it holds nothing else.
void markSamples(std::vector<PlacedHost>& hosts, const Tree& tree) {
  constexpr std::string_view kSampleFolders =
      "example examples sample samples doc docs tests testdata fixtures spec molecule contrib attic";
  const auto isSample = [&tree, kSampleFolders](const PlacedHost& placed) {
    return std::ranges::any_of(sourcesOf(placed.host),
                               [&](const std::string& path) { return liesIn(path, tree, kSampleFolders); });
  };
  if (std::ranges::all_of(hosts, isSample)) return;
  for (PlacedHost& placed : hosts) {
    placed.host.isSample = isSample(placed);
    if (placed.host.isSample) placed.host.pool += cat(" (samples in ", parentPath(placed.folder), ")");
  }
}

bool isForCe(const pool::HostLayout& host) {
  return std::ranges::any_of(sourcesOf(host), [](const std::string& path) {
    std::string folder = parentPath(path);
    if (pool::isFragmentFolder(folder)) folder = parentPath(folder);
    return fileName(folder) == "condor-ce" || fileName(folder) == "condor_ce";
  });
}

void addWhatIsElsewhere(pool::HostLayout& host) {
  // A template is deployed by some tool, onto what the package has put there.
  const auto isTemplate = [](const std::string& path) {
    return withoutTemplateEnding(fileName(path)) != fileName(path);
  };
  const bool isCe = isForCe(host);
  if (isCe || std::ranges::any_of(host.paths, isTemplate)) addPackaged(host, isCe);
  if (isCe) host.pool += " (CE)";
}

std::optional<Diagnostic> findEmptyRoot(const Tree& tree, const FoundFiles& found, const Placements& placed) {
  for (const std::string& root : tree.roots()) {
    const auto liesThere = [&root](const std::string& path) { return isWithin(path, root); };
    const auto isThere = [&](const FoundFile& file) {
      return liesThere(file.path) && file.survey.kind != FileKind::Unreachable;
    };
    if (tree.hasFile(root) || std::ranges::any_of(found.configs, isThere) ||
        std::ranges::any_of(placed.configs, liesThere))
      continue;
    constexpr std::size_t kMostNamed = 3;
    Diagnostic error{cat("no HTCondor configuration was found in ", root)};
    for (const pool::PassedOver& file : found.passedOver) {
      if (liesThere(file.path) && error.notes.size() < kMostNamed)
        error.notes.push_back({{}, cat(file.path, " is ", file.why)});
    }
    return error;
  }
  return std::nullopt;
}

}  // namespace

Result<pool::Layout> discover(const std::vector<std::string>& paths, Sources& sources,
                              const Guidance& guidance) {
  const Result<Tree> tree = Tree::list(paths, sources, guidance.excluded);
  if (!tree) return tree.error();
  DeployedHosts deployed = deployedHosts(*tree, guidance.values);
  Result<FoundFiles> found = findConfigFiles(*tree, deployed.placed);
  if (!found) return found.error();
  if (std::optional<Diagnostic> error = findEmptyRoot(*tree, *found, deployed.placed)) return *error;
  pool::Layout layout{
      .passedOver = std::move(found->passedOver), .roots = tree->roots(), .submitFiles = found->submitFiles};

  std::vector<PlacedHost> hosts = std::move(deployed.hosts);
  const bool isDeployed = !hosts.empty();
  const config::Renderer render = rendererFor(guidance.values, std::move(deployed.unplaced));
  for (PlacedHost& loose : looseHosts(found->configs, sources.fileSystem())) {
    loose.host.render = render;
    if (isDeployed) loose.host.pool = cat(parentPath(loose.folder), " (not installed)");
    if (isDeployed && loose.host.rootFile.empty())
      loose.host.elsewhere.push_back(unseenPart("we found nothing that installs these files"));
    addWhatIsElsewhere(loose.host);
    hosts.push_back(std::move(loose));
  }
  addWrittenElsewhere(hosts, *tree);
  markSamples(hosts, *tree);
  makeNamesUnique(hosts);
  for (PlacedHost& placed : hosts) layout.hosts.push_back(std::move(placed.host));
  return layout;
}

Result<pool::HostLayout> listedHost(std::string name, const std::vector<std::string>& paths, Sources& sources,
                                    const Data& values) {
  pool::HostLayout host{.name = std::move(name), .render = rendererFor(values)};
  host.suggestedDaemons = pool::daemonsSuggestedBy(host.name);
  for (const std::string& path : paths) {
    const Result<Tree> tree = Tree::list({path}, sources);
    if (!tree) return tree.error();
    const Result<FoundFiles> found = findConfigFiles(*tree);
    if (!found) return found.error();
    if (!found->submitFiles.empty())
      return Diagnostic{cat(path, " is a submit file, not an HTCondor configuration")};
    if (auto error = findEmptyRoot(*tree, *found, {})) return *error;
    // A host's whole folder is read as discovery would read it; any other path is read as it is.
    std::optional<pool::HostLayout> part = asOneHost(found->configs, sources.fileSystem());
    const bool isFirst = host.rootFile.empty() && host.paths.empty();
    if (part && (isFirst || part->rootFile.empty())) {
      if (isFirst) host.rootFile = std::move(part->rootFile);
      addAll(host.paths, part->paths);
    } else {
      host.paths.push_back(path);
    }
  }
  addWhatIsElsewhere(host);
  return host;
}

std::vector<std::string> configsUnder(const std::string& folder, Sources& sources,
                                      const std::vector<std::string>& excluded) {
  const Result<Tree> tree = Tree::list({folder}, sources, excluded);
  const Result<FoundFiles> found = tree ? findConfigFiles(*tree) : tree.error();
  if (!found) return {};
  std::vector<std::string> paths;
  for (const FoundFile& file : found->configs) {
    if (file.survey.kind != FileKind::Unreachable) paths.push_back(file.path);
  }
  return paths;
}

std::vector<std::string> sourcesOf(const pool::HostLayout& host) {
  std::vector<std::string> paths;
  if (!host.rootFile.empty() && host.installed.empty()) paths.push_back(host.rootFile);
  for (const config::InstalledFile& file : host.installed) {
    for (const SourceFile* source : file.sources) addOnce(paths, source->name());
  }
  addAll(paths, host.paths);
  return paths;
}

}  // namespace condor_policy::repository
