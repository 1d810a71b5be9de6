#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/solve/hints.h"
#include "engine/solve/world.h"

namespace condor_policy::solve {

// The settings worth trying for a variable, given those of the others, the most ordinary first. All are in
// its domain, and a small domain is there in full.
std::vector<AttributeValue> candidatesFor(VariableId variable, const World& world, const Hints& hints,
                                          const Assignment& assignment);

// "alice" of "alice@example.org".
std::string_view localPart(std::string_view address);

// Distinct names for examples: "alice", "bob" and so on for people, "other", "other2" for the rest.
std::string exampleName(std::size_t index, TextShape shape);

}  // namespace condor_policy::solve
