// Finds the config files under the paths that the user gave.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/pool/file_survey.h"
#include "engine/pool/layout.h"
#include "engine/source/sources.h"

namespace condor_policy::pool {

struct FoundFile {
  std::string path;
  FileSurvey survey;
};

struct FoundFiles {
  // In the order given, and within a folder in byte order.
  std::vector<FoundFile> configs;
  std::vector<PassedOver> passedOver;
};

// Follows no link that leads outside the paths, and leaves out what matches an `excluded` pattern. A path
// that holds no config is an error.
Result<FoundFiles> findConfigFiles(const std::vector<std::string>& paths, Sources& sources,
                                   const std::vector<std::string>& excluded = {});
// The paths alone, and none in place of an error.
std::vector<std::string> configsUnder(const std::string& folder, Sources& sources,
                                      const std::vector<std::string>& excluded = {});

// A folder such as config.d, all of whose files one host reads.
bool isFragmentFolder(std::string_view path);

}  // namespace condor_policy::pool
