// Going to a name's definition and to its uses. Each gives the protocol's list of locations.
#pragma once

#include <vector>

#include "editor/symbols.h"

namespace condor_policy::editor {

// For a macro: the assignments that shape its value on the hosts that read the file.
Json findDefinitions(const Cursor& cursor);
Json findReferences(const Cursor& cursor, bool withDefinitions);

std::vector<Span> definitionsOf(const Occurrence& symbol, const Cursor& cursor);
// The files that an Include leads to, on any host.
std::vector<const SourceFile*> filesIncludedBy(const Occurrence& include, const Cursor& cursor);

}  // namespace condor_policy::editor
