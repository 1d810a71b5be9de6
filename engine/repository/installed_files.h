// Puts what is installed on one machine in the order in which HTCondor reads it.
#pragma once

#include <optional>
#include <vector>

#include "engine/config/installed.h"
#include "engine/repository/common/deployment.h"
#include "engine/repository/common/tree.h"

namespace condor_policy::repository {

// An installation that gives HTCondor configuration.
struct ConfigPart {
  const Installation* installation = nullptr;
  const SourceFile* source = nullptr;
  config::InstallStage stage = config::InstallStage::Other;
  // It is for HTCondor-CE, whose daemons have a configuration of their own beside the batch system's.
  bool isForCe = false;
  config::Taken taken = config::Taken::Yes;
};

// By where it goes, and where that leaves doubt by its content. `root` is what CONDOR_CONFIG names, if
// anything.
std::optional<ConfigPart> asConfigPart(const Installation& installation, const Tree& tree,
                                       std::string_view root);

// Leaves out the parts that are not installed, and those that a later part replaces.
std::vector<ConfigPart> partsInForce(const std::vector<ConfigPart>& parts);

std::vector<config::InstalledFile> installedFiles(const std::vector<ConfigPart>& inForce,
                                                  const std::vector<EnvironmentVariable>& environment,
                                                  const Data& given);

}  // namespace condor_policy::repository
