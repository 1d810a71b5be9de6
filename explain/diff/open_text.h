// A value as far as the files settle it.
#pragma once

#include <string>
#include <vector>

#include "engine/config/expansion.h"

namespace condor_policy::diff {

// Expanded, but with what was written in place of each part that is open: a template's tag, a macro that only
// the host knows, a size that nobody stated, a random choice. So two such parts do not look alike.
std::string openText(const config::Expansion& value);

// "pool_writers at group_vars/all.yml:1" for each variable that gives `text` something that it does not give
// `other`.
std::vector<std::string> variablesThatDiffer(const config::TracedText& text, const config::TracedText& other);

}  // namespace condor_policy::diff
