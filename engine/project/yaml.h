// YAML as a tree with spans. It keeps LLVM's parser out of the other files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source/result.h"

namespace condor_policy::project {

struct YamlNode {
  enum class Kind : std::uint8_t { Empty, Scalar, List, Map };
  Kind kind = Kind::Empty;
  // A scalar's value. It is never converted, so that 10.0 stays a version and `off` a word.
  std::string text = {};
  Span span = {};
  // For a member of a map.
  std::string key = {};
  Span keySpan = {};
  std::vector<YamlNode> children = {};
};

// One document. A repeated key and an alias are errors.
Result<YamlNode> parseYaml(const SourceFile& file);

// The text as a scalar, quoted if it would otherwise be read as something else.
std::string yamlScalar(std::string_view text);

}  // namespace condor_policy::project
