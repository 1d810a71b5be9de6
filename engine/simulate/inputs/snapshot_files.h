// The files that --slots, --jobs and --running name. They are read before the pool, whose version they may
// settle.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/classad/ad_file.h"
#include "engine/source/sources.h"

namespace condor_policy::simulate {

// What the user asks to have loaded. Each member is one option.
struct SnapshotRequest {
  std::vector<std::string> slotFiles = {};
  std::vector<std::string> runningFiles = {};
  std::vector<std::string> jobFiles = {};
  std::optional<std::string> priorityFile = {};
  // "alice=500"
  std::vector<std::string> priorities = {};
  // "node1:cpus=32"
  std::vector<std::string> machines = {};
  std::optional<std::int64_t> now = {};
  // The release whose syntax the ads are in.
  CondorVersion version = {};
};

struct JobFile {
  // Null for a file of ads.
  const SourceFile* submitFile = nullptr;
  std::vector<classad::Ad> ads = {};
  // It was given to --running.
  bool placedFirst = false;
};

// What the slots say as a whole.
struct SlotSurvey {
  std::optional<CondorVersion> newest;
  std::optional<std::int64_t> latestTime;
  std::set<std::string> claimants;
};

struct SnapshotFiles {
  std::vector<classad::Ad> slots;
  SlotSurvey survey;
  // Those of --running come first.
  std::vector<JobFile> jobFiles;
  std::vector<classad::AdFile> adFiles;
  std::vector<Diagnostic> warnings;

  // Keeps the file and its warnings.
  Result<std::vector<classad::Ad>> readAds(Sources& sources, const std::string& path, CondorVersion syntax);
  // The newest among the slots, or failing that among the jobs.
  std::optional<CondorVersion> version() const;
  // The latest time at which an ad was dumped.
  std::optional<std::int64_t> time() const;
};

Result<SnapshotFiles> readSnapshotFiles(const SnapshotRequest& request, Sources& sources);

}  // namespace condor_policy::simulate
