// Reads a host's configuration.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/config/config.h"
#include "engine/config/installed.h"
#include "engine/source/condor_version.h"
#include "engine/source/result.h"
#include "engine/source/sources.h"

namespace condor_policy::config {

// What HTCondor would detect. Unstated hardware is assumed, and marked so; an unstated name is a hole.
struct Machine {
  static constexpr int kAssumedCores = 32;
  static constexpr std::int64_t kAssumedMemoryMiB = std::int64_t{128} * 1024;

  // FULL_HOSTNAME. HOSTNAME is what precedes its first dot.
  std::string name;
  std::optional<int> cores;
  std::optional<std::int64_t> memoryMiB;
};

enum class Mode : std::uint8_t {
  // As HTCondor: stops at the first error, and takes every file for a plain config.
  Exact,
  // Records each error and goes on. A file that cannot be read becomes an UnreadFile. Site templates and
  // pasted dumps are recognised.
  Lenient,
};

struct LoadOptions {
  // The file that CONDOR_CONFIG would name. It is read first, then its LOCAL_CONFIG_DIR and
  // LOCAL_CONFIG_FILE.
  std::string rootFile;
  // Files and folders to read in this order, after `rootFile` and its local files if there is one. Without
  // one, the local files that these name come last. A file is not read again merely because it is also listed
  // here.
  std::vector<std::string> paths;
  // "KNOB=VALUE", applied after all files. `$(KNOB)` in the value extends it.
  std::vector<std::string> overrides;

  // By default the version that a pasted dump states, else the newest known.
  std::optional<CondorVersion> version;
  std::string subsystem = "TOOL";
  std::string localName;
  Machine machine;
  Mode mode = Mode::Lenient;

  // If not empty, we are reading a repository and not a host. Paths that the files name are mapped onto these
  // folders and files by their longest matching suffix, and nothing outside them is read, even through a
  // link.
  std::vector<std::string> roots;
  // For $ENV() and `_CONDOR_` overrides. Without it $ENV() is a hole.
  std::optional<std::map<std::string, std::string>> environment;
  // Without it every file is taken as it stands.
  Renderer render;
  // In reading order. They take the place of `rootFile` and `paths`, and the paths that the files name are
  // looked for among them first.
  std::vector<InstalledFile> installed;
  std::vector<Elsewhere> elsewhere;
};

// This process's variables, for LoadOptions::environment.
std::map<std::string, std::string> processEnvironment();

// Fails only when it cannot start: `rootFile` or one of `paths` cannot be read, or an override is malformed.
// What HTCondor would refuse is in Config::errors().
Result<Config> load(const LoadOptions& options, Sources& sources);

}  // namespace condor_policy::config
