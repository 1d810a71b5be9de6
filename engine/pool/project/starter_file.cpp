#include "engine/pool/project/starter_file.h"

#include <algorithm>
#include <filesystem>

#include "engine/pool/project/project_file.h"
#include "engine/pool/roles.h"
#include "engine/repository/common/yaml.h"

namespace condor_policy::project {
namespace {

using repository::yamlScalar;

constexpr std::string_view kCommentedKeys = R"(
# Paths that hold no configuration of this pool.
# exclude: [old, "*.draft"]

# A rule's or a group's severity: off, note, warning or error.
# rules:
#   unused-setting: off

# Names of the site's own, which scripts read or jobs set.
# knobs: ["SITE_*"]
# attributes: [Experiment]

# Values for the variables of templates. They outrank the repository's own.
# template_values:
#   condor_host: cm.example.org

# What `condor-policy prove` and `lint` hold the pool to.
# promises:
#   a-day-is-safe: {property: never-evicted, within: 1d}
)";

// A config.d that the host reads whole is listed as a folder, so that a new fragment needs no new line.
std::vector<std::string> pathsToList(const pool::HostLayout& host, Sources& sources) {
  std::vector<std::string> paths;
  if (!host.rootFile.empty()) paths.push_back(host.rootFile);
  for (auto path = host.paths.begin(); path != host.paths.end();) {
    const std::string folder = parentPath(*path);
    const std::vector<std::string> all = pool::isFragmentFolder(folder)
                                             ? repository::configsUnder(folder, sources)
                                             : std::vector<std::string>();
    const bool isWhole =
        !all.empty() && std::mismatch(all.begin(), all.end(), path, host.paths.end()).first == all.end();
    // A project file may name nothing that lies outside its folder, or nowhere.
    if (isWhole || sources.fileSystem().kind(*path) != PathKind::Missing)
      paths.push_back(isWhole ? folder : *path);
    path += isWhole ? static_cast<std::ptrdiff_t>(all.size()) : 1;
  }
  return paths;
}

std::string hostEntry(const pool::Host& host, const std::string& folder, bool namesPool, Sources& sources) {
  const pool::HostLayout& layout = host.layout();
  const auto relative = [&folder](const std::string& path) {
    return yamlScalar(std::filesystem::path(path).lexically_proximate(folder).string());
  };
  std::string text = cat("  ", yamlScalar(host.name()), ":  # ", pool::describeRole(host), "\n");
  // A list of files would lose the variables and blocks that the repository's tools give it.
  if (!layout.installed.empty() || !layout.elsewhere.empty() || layout.isSample) {
    text += cat("    deployment: ", yamlScalar(host.name()), "  # ", printable(layout.reason), "\n");
    for (const std::string& path : repository::sourcesOf(layout))
      text += cat("    #   ", relative(path), "\n");
  } else {
    text += "    files:\n";
    for (const std::string& path : pathsToList(layout, sources))
      text += cat("      - ", relative(path), "\n");
  }
  if (namesPool) text += cat("    pool: ", yamlScalar(layout.pool.empty() ? "." : layout.pool), "\n");
  std::vector<std::string> guessed;
  for (const pool::Daemon* daemon : host.daemons()) {
    if (daemon->presence() == pool::Presence::Inferred) guessed.push_back(toLower(daemon->subsystem()));
  }
  if (!guessed.empty())
    text += cat("    daemons: [", join(guessed, ", "), "]  # a guess: the files do not say\n");
  if (host.layout().alone) text += "    alone: true  # it is not compared with the other hosts\n";
  if (host.runs(pool::DaemonKind::Startd)) {
    text += "    # machines: [\"node*\"]\n    # hardware: {cpus: 32, memory: 128G, count: 64}\n";
  }
  return text;
}

}  // namespace

std::string starterFile(const pool::Pool& pool, const std::string& folder) {
  std::string text =
      cat("# What condor-policy should know of this pool. Paths are relative to this file.\nversion: ",
          kFormatVersion, "\n\n# The release that the pool runs.\ncondor_version: ", pool.version().text(),
          "\n\n# Each kind of host, with its files in reading order.\nhosts:\n");
  const auto isApart = [&pool](const pool::Host* host) {
    return host->layout().pool != pool.hosts().front()->layout().pool;
  };
  const bool hasPools = std::ranges::any_of(pool.hosts(), isApart);
  for (const pool::Host* host : pool.hosts()) text += hostEntry(*host, folder, hasPools, pool.sources());
  return cat(text, kCommentedKeys);
}

}  // namespace condor_policy::project
