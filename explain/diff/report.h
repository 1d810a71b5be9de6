#pragma once

#include <string>

#include "engine/source/json.h"
#include "engine/source/terminal.h"
#include "explain/diff/difference.h"

namespace condor_policy::diff {

std::string renderText(const Difference& difference, Palette palette);
// For a comment on a pull request. Nothing from the input can become markup, a link or a mention.
std::string renderMarkdown(const Difference& difference);
// docs/schemas/diff.json describes it.
Json toJson(const Difference& difference);

}  // namespace condor_policy::diff
