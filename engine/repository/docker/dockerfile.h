// A Dockerfile's instructions.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/repository/common/data.h"

namespace condor_policy::repository::docker {

struct HereFile {
  std::string name;
  bool quoted = false;
  TracedText body;
  // With the line that ends it.
  TracedText written;
};

struct Instruction {
  // In capitals.
  std::string keyword;
  // Such as "--from=builder".
  std::vector<TracedText> flags;
  // With continued lines joined.
  TracedText rest;
  std::vector<HereFile> documents;
  Span span;

  // ["a", "b"]
  std::optional<std::vector<TracedText>> asJsonList() const;
};

std::vector<Instruction> parseDockerfile(const TracedText& text);

}  // namespace condor_policy::repository::docker
