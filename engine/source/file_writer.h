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

// For output that is made afresh on each run, in a format where '#' starts a comment. Each file gets a first
// line with the digest of the rest, and only a file that still has such a line is replaced: any other is an
// error, and nothing is written. Those of `outdated` that have one are removed. Folders are made as needed.
std::optional<Diagnostic> writeOwnFiles(std::vector<FileWrite> writes,
                                        const std::vector<std::string>& outdated);

}  // namespace condor_policy
