// Finds, by their content, the config files that no deployment tool accounts for.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/pool/layout.h"
#include "engine/repository/common/file_survey.h"
#include "engine/repository/common/tree.h"

namespace condor_policy::repository {

struct FoundFile {
  std::string path;
  FileSurvey survey;
  // The repository installs others of its folder, but not this one.
  bool isLeftOver = false;
};

struct FoundFiles {
  // Named files in the order given, and the files of a folder in byte order. An entry of a config.d that
  // cannot be read is among them, since HTCondor would read it.
  std::vector<FoundFile> configs;
  std::vector<pool::PassedOver> passedOver;
  // Those that the user named.
  std::vector<std::string> submitFiles;
};

// What the deployment tools say of the tree's files.
struct Placements {
  // Those that hold configuration of some host.
  std::set<std::string> configs;
  // Where the others go.
  std::map<std::string, std::string> elsewhere;
};

// It is an error if a file that the user named is plainly something else.
Result<FoundFiles> findConfigFiles(const Tree& tree, const Placements& placed = {});

}  // namespace condor_policy::repository
