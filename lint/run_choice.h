// Which rules run, how severe they are and what is set aside: from the project file, then the user's choice.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/pool/project/project_file.h"
#include "lint/runner.h"

namespace condor_policy::lint {

struct RuleChoice {
  // Comma-separated lists of rules and groups.
  std::vector<std::string> select = {};
  std::vector<std::string> ignore = {};
  // A path, or "none". By default, the project's.
  std::optional<std::string> baseline = {};
};

Result<RunOptions> chooseRunOptions(const Rules& all, const project::Project& project,
                                    const RuleChoice& choice, Sources& sources);

}  // namespace condor_policy::lint
