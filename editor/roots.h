// Which folder an open file is linted with. docs/editors.md gives the rules.
#pragma once

#include <string>
#include <vector>

#include "editor/documents.h"

namespace condor_policy::editor {

// What `lint` would be given, and where it would be run.
struct LintRoot {
  std::string folder;
  // "." or the name of a file that is checked alone.
  std::string operand = ".";

  bool isFolder() const { return operand == "."; }
  friend auto operator<=>(const LintRoot&, const LintRoot&) = default;
};

// The folders that the editor has open, as absolute paths.
using WorkspaceFolders = std::vector<std::string>;

LintRoot rootOfConfig(const std::string& path, const WorkspaceFolders& workspace);
LintRoot rootOfDocument(const OpenDocument& document, const WorkspaceFolders& workspace);

}  // namespace condor_policy::editor
