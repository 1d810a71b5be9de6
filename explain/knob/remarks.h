// What there is to say about an expanded value, beyond its text.
#pragma once

#include <vector>

#include "engine/config/expansion.h"
#include "engine/source/diagnostic.h"

namespace condor_policy::explain {

// Why each kind of hole is one, what was assumed, and characters that only look right.
std::vector<Note> remarksOnValue(const config::Expansion& value);

// A cycle has a note for each step of its loop.
std::vector<Diagnostic> failuresOfValue(const config::Expansion& value);

}  // namespace condor_policy::explain
