#pragma once

#include "editor/symbols.h"

namespace condor_policy::editor {

// The file's statements, those of an `if` under it, as the protocol's DocumentSymbols or SymbolInformation.
Json outline(const Cursor& cursor);

}  // namespace condor_policy::editor
