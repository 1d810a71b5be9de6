#pragma once

#include <string>
#include <vector>

#include "lint/finding.h"

namespace condor_policy::lint {

// Whether there are edits, and all are in the user's own files.
bool canApply(const Fix& fix);

// Whether an edit is on a line with a secret, or would write one. Such edits are left out of reports.
bool touchesSecret(const Fix& fix);

// The replacement with the line ends of the edit's file.
std::string replacementText(const Edit& edit);

// The file's text after the edits, which must be in it and not overlap. Every other byte is kept.
std::string applyEdits(const SourceFile& file, std::vector<Edit> edits);

}  // namespace condor_policy::lint
