// YAML and JSON as data whose text knows its place, through indentation, quoting and folding.
#pragma once

#include <vector>

#include "engine/repository/common/data.h"
#include "engine/source/result.h"

namespace condor_policy::repository {

struct YamlOptions {
  // Plain scalars become null, booleans and numbers, as in YAML 1.1. Without this all are text, but for an
  // empty one.
  bool typed = true;
  // A repeated key, an alias and a tag are errors.
  bool strict = false;
  // Slips that leave the meaning clear are passed over: indenting by tabs, spare commas, unknown directives.
  bool forgiving = false;
};

// Each document. The text may be a rendered template: its holes stay holes. A member's variable() is its key.
// Aliases and `<<` are resolved, and a value with a tag of some tool's own, such as !vault, is a hole.
Result<std::vector<Data>> parseYaml(const TracedText& text, const YamlOptions& options = {});

// The text as a scalar, quoted if it would otherwise be read as something else.
std::string yamlScalar(std::string_view text);

}  // namespace condor_policy::repository
