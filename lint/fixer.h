// Applies fixes in memory, linting again until none is left.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "lint/runner.h"

namespace condor_policy::lint {

struct FixedFile {
  // As the report names it.
  std::string name;
  std::string before;
  std::string after;
};

struct Fixed {
  std::vector<FixedFile> files;
  // How many findings were fixed, by rule.
  std::map<std::string_view, std::size_t> counts;

  // The pool as it is with the fixes, and its findings. `owner` keeps their texts.
  std::shared_ptr<const void> owner;
  pool::Pool pool;
  Outcome outcome;
};

// Applies the fixes that are `upTo` or safer. One that would make HTCondor refuse a file is left out.
Result<Fixed> applyFixes(const pool::Pool& pool, const RunOptions& options, Safety upTo);

}  // namespace condor_policy::lint
