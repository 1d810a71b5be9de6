// `A = $(A) more`: the one kind of macro that HTCondor replaces as it reads.
#pragma once

#include "engine/config/macro_table.h"

namespace condor_policy::config {

// Fills in the assignment's selfReferences, and makes its value the current one.
void applyAssignment(Statement& assignment, MacroTable& table);

}  // namespace condor_policy::config
