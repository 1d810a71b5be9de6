// Which folder an open file is linted with. docs/editors.md gives the rules.
#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "editor/documents.h"

namespace condor_policy::editor {

// What `lint` would be given, and where it would be run.
struct LintRoot {
  std::string folder;
  // "." or the name of a file that is checked alone.
  std::string operand = ".";

  bool isFolder() const { return operand == "."; }
  friend bool operator==(const LintRoot&, const LintRoot&) = default;
  friend bool operator<(const LintRoot& a, const LintRoot& b) {
    return std::tie(a.folder, a.operand) < std::tie(b.folder, b.operand);
  }
};

// The folders that the editor has open, as absolute paths.
using WorkspaceFolders = std::vector<std::string>;

LintRoot rootOfConfig(const std::string& path, const WorkspaceFolders& workspace);
LintRoot rootOfDocument(const OpenDocument& document, const WorkspaceFolders& workspace);

}  // namespace condor_policy::editor
