// Everything that a Config holds. The reader fills it in.
#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "engine/config/config.h"
#include "engine/config/macro_table.h"

namespace condor_policy::config {

// Its parts point at each other, so it stays where it is made.
struct Record {
  explicit Record(Viewer viewer) : table(std::move(viewer)) {}
  Record(const Record&) = delete;
  Record& operator=(const Record&) = delete;

  MacroTable table;
  std::optional<CondorVersion> statedVersion;
  std::deque<Statement> statements;
  std::deque<Statement> detected;
  std::deque<Branch> branches;
  std::vector<Comment> comments;
  std::vector<ReadFile> files;
  std::vector<SyntaxError> errors;

  // For Config::assignedNames(), which many rules call.
  mutable std::once_flag namesListed;
  mutable std::vector<std::string> assignedNames;
};

}  // namespace condor_policy::config
