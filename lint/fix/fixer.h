// Applies fixes in memory, linting again until none is left.
#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "lint/fix/trial.h"
#include "lint/runner.h"

namespace condor_policy::lint {

struct FixOptions {
  // Fixes of this safety or safer are applied.
  Safety upTo = Safety::Safe;
  // For a patch, which would show such a line.
  bool sparesLinesWithSecrets = false;
};

struct Fixed {
  // The pool as it is with the fixes, and its findings.
  EditedPool edited;
  LintOutcome outcome;
  // Those that differ.
  std::vector<FixedFile> files = {};
  // How many findings were fixed, by rule.
  std::map<std::string_view, std::size_t> counts = {};
};

Result<Fixed> applyFixes(const pool::Pool& pool, const RunOptions& options, const Reload& reload,
                         const FixOptions& fixOptions);

}  // namespace condor_policy::lint
