#pragma once

#include "editor/symbols.h"

namespace condor_policy::editor {

// The protocol's CompletionList. What may come next is told from the document's text alone, so `known`, which
// gives the site's names and its release, may be an earlier revision.
Json complete(const OpenDocument& document, const Json& position, Revision& known);

}  // namespace condor_policy::editor
