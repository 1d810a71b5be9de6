// Going to a name's definition and to its uses.
#pragma once

#include <vector>

#include "editor/symbols.h"

namespace condor_policy::editor {

std::vector<Span> definitionsOf(const Occurrence& symbol, const Cursor& cursor);
// The files that an Include leads to, on any host.
std::vector<const SourceFile*> filesIncludedBy(const Occurrence& include, const Cursor& cursor);

}  // namespace condor_policy::editor
