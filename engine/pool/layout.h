#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/config/load.h"

namespace condor_policy::pool {

// The daemons whose policy we model.
enum class DaemonKind : std::uint8_t { Master, Collector, Negotiator, Schedd, Startd, Defrag, Other };

// "STARTD"; "TOOL" for Other.
std::string_view subsystemName(DaemonKind kind);

// A folder such as config.d, all of whose files one host reads.
inline bool isFragmentFolder(std::string_view path) { return path.ends_with(".d"); }

// Which files one host reads. A host may stand for any number of like machines.
struct HostLayout {
  std::string name;
  // As in config::LoadOptions.
  std::string rootFile = {};
  std::vector<std::string> paths = {};
  std::vector<config::InstalledFile> installed = {};
  std::vector<config::Elsewhere> elsewhere = {};
  config::Renderer render = {};
  // Why discovery put these files together; empty if the user did.
  std::string reason = {};
  // The daemons that the names of its files and folders suggest, for when its config does not say.
  std::vector<DaemonKind> suggestedDaemons = {};
  // It is not clear that these files belong with the others, so no rule compares them.
  bool alone = false;
  // Hosts are compared only within one pool.
  std::string pool = {};
  // It lies among examples or tests, so what is found in it is only a note.
  bool isSample = false;

  // Patterns, with '*', for the names of the machines that it stands for.
  std::vector<std::string> machines = {};
  config::Machine hardware = {};
  // All that is stated of its hardware, as --machine takes it after the name: "cpus=32,gpus=4,count=64".
  std::string machineSpec = {};
  std::optional<CondorVersion> version = {};
};

// A change made after all files are read: --set [HOST:]KNOB=VALUE.
struct Override {
  std::string host;  // empty for every host
  std::string knob;
  std::string value;

  static Result<Override> parse(std::string_view text);
};

// A file that discovery looked at and left out.
struct PassedOver {
  std::string path;
  std::string why;  // "a submit file"
  // It may be configuration after all, so reports name it.
  bool isDoubtful = false;
};

// Something that the site says of its pool, for `prove` to check.
struct Promise {
  std::string name;
  // As on prove's command line: {"never-evicted", "--within", "4d"}.
  std::vector<std::string> words;
  Span span;
};

// All that it takes to load a pool.
struct Layout {
  std::vector<HostLayout> hosts = {};
  std::vector<PassedOver> passedOver = {};
  std::optional<CondorVersion> version = {};
  std::vector<Override> overrides = {};
  // As in config::LoadOptions.
  std::vector<std::string> roots = {};
  std::optional<std::map<std::string, std::string>> environment = {};
  // Names, or patterns with '*', that the site declares to be its own.
  std::vector<std::string> siteKnobs = {};
  std::vector<std::string> siteAttributes = {};
  std::vector<Promise> promises = {};
  // Empty if there is none.
  std::string projectFile = {};
  // When the project file lists the hosts: all the configs in its folder, to tell of those that no host
  // reads.
  std::vector<std::string> configsNearby = {};
  // If not empty, the files that the user asked about. The others are read only as the rest of their hosts.
  std::vector<std::string> namedFiles = {};
  // The submit files to check: those that the user or the project file names.
  std::vector<std::string> submitFiles = {};
};

}  // namespace condor_policy::pool
