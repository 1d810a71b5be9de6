// What the editor may ask about a document. Each takes the request's parameters, and gives its result.
#pragma once

#include "editor/symbols.h"

namespace condor_policy::editor {

// For each finding on the lines of the range: its fix, and a comment that suppresses it. Both are first tried
// as `lint --fix` tries a fix.
Json codeActions(const Cursor& cursor, const Json& params);
// What may come next is told from the document's text alone. So the cursor's revision, which gives the site's
// names and its release, may be an earlier one, and may lack the file.
Json complete(const Cursor& cursor, const Json& params);
// For a macro: the assignments that shape its value on the hosts that read the file.
Json findDefinitions(const Cursor& cursor, const Json& params);
Json findReferences(const Cursor& cursor, const Json& params);
Json hover(const Cursor& cursor, const Json& params);
// The file's statements, with those of an `if` under it.
Json outline(const Cursor& cursor, const Json& params);

}  // namespace condor_policy::editor
