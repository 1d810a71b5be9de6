// The variables that a Jinja template gives itself, with `for`, `set`, `with` and `macro`.
#pragma once

#include <vector>

#include "engine/source/source_file.h"

namespace condor_policy::editor {

struct JinjaBindings {
  // The names, in the tags that may have given the value.
  std::vector<Span> names;
  // One of them has, so no variable of the repository shows through.
  bool isCertain = false;
};

// For a word in a tag.
JinjaBindings jinjaBindingsOf(const Span& word);

}  // namespace condor_policy::editor
