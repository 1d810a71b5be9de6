#include "engine/project/starter_file.h"

#include <algorithm>
#include <filesystem>

#include "engine/pool/file_search.h"
#include "engine/pool/roles.h"
#include "engine/project/project_file.h"
#include "engine/project/yaml.h"

namespace condor_policy::project {
namespace {

constexpr std::string_view kCommentedKeys = R"(
# Paths that hold no configuration of this pool.
# exclude: [old, "*.draft"]

# A rule's or a group's severity: off, note, warning or error.
# rules:
#   unused-setting: off

# Names of the site's own, which scripts read or jobs set.
# knobs: ["SITE_*"]
# attributes: [Experiment]

# Values for the holes in templates. A hole without one is unknown.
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
    const std::vector<std::string> all =
        pool::isFragmentFolder(folder) ? pool::configsUnder(folder, sources) : std::vector<std::string>();
    const bool isWhole =
        !all.empty() && std::mismatch(all.begin(), all.end(), path, host.paths.end()).first == all.end();
    paths.push_back(isWhole ? folder : *path);
    path += isWhole ? static_cast<std::ptrdiff_t>(all.size()) : 1;
  }
  return paths;
}

std::string hostEntry(const pool::Host& host, const std::string& folder, Sources& sources) {
  std::string text = cat("  ", yamlScalar(host.name()), ":  # ", pool::describeRole(host), "\n    files:\n");
  for (const std::string& path : pathsToList(host.layout(), sources)) {
    text +=
        cat("      - ", yamlScalar(std::filesystem::path(path).lexically_proximate(folder).string()), "\n");
  }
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
  for (const pool::Host* host : pool.hosts()) text += hostEntry(*host, folder, pool.sources());
  return cat(text, kCommentedKeys);
}

}  // namespace condor_policy::project
