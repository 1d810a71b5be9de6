#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/source/diagnostic.h"

namespace condor_policy {

struct FileWrite {
  std::string path;
  std::string text;
};

// Writes every file beside its place and only then renames them, with interrupts held back, so that a full
// disk or Ctrl-C leaves all of them old or all new. A file that exists keeps its mode and owner, and a link
// stays one.
std::optional<Diagnostic> writeFiles(const std::vector<FileWrite>& writes);

}  // namespace condor_policy
