// The files that --slots, --jobs and --running name. They are read before the pool, whose version they may
// settle.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/command.h"
#include "engine/classad/ad_file.h"

namespace condor_policy::cli {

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
  Result<std::vector<classad::Ad>> readAds(const Invocation& invocation, const std::string& path);
  // The newest among the slots, or failing that among the jobs.
  std::optional<CondorVersion> version() const;
  // The latest time at which an ad was dumped.
  std::optional<std::int64_t> time() const;
};

Result<SnapshotFiles> readSnapshotFiles(const Invocation& invocation);

}  // namespace condor_policy::cli
