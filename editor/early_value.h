// The macros that HTCondor replaces as it reads a line, and not when all files are read: those in `if`,
// `include`, `error` and `warning`, in a knob's name, and in an assignment to the macro itself.
#pragma once

#include <vector>

#include "editor/symbols.h"
#include "explain/knob/answer.h"

namespace condor_policy::editor {

// The macro as each daemon of each host has it on reaching the line; none if this use of it gets its final
// value. A reading's history has only the assignments that give the value. In a self-reference the other
// macros stay, since they are replaced later.
std::vector<explain::KnobReading> earlyValuesOf(const Occurrence& macro, const Cursor& cursor);

}  // namespace condor_policy::editor
