#pragma once

#include "editor/symbols.h"

namespace condor_policy::editor {

// For each finding on the lines from the cursor to `end`: its fix, and a comment that suppresses it. Both are
// first tried as `lint --fix` tries a fix.
Json codeActions(const Cursor& cursor, std::size_t end);

}  // namespace condor_policy::editor
