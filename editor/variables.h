// The variables of a site's templates: Jinja, ERB, EPP, Helm, Terraform and scripts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "editor/symbols.h"

namespace condor_policy::editor {

// A name in a tag of a template that gives configuration, or where the repository sets one.
std::optional<Occurrence> variableAt(const Cursor& cursor);

// What a tag printed on one host, and where the variable behind that is set, if anywhere.
struct Printing {
  const pool::Host* host = nullptr;
  Span tag;
  std::string text;
  Span variable;
};

// Those of the tag that holds the occurrence, or those that come from a definition.
std::vector<Printing> printingsOf(const Occurrence& variable, const Cursor& cursor);

// Those that some host's value comes from. If no value is printed, as in a condition, all of that name.
std::vector<Span> definitionsOfVariable(const Occurrence& variable, const Cursor& cursor);

// By its name: in the tags of the pool's templates, and as a key in the files that discovery read.
std::vector<Occurrence> occurrencesOfVariable(const Occurrence& variable, const Cursor& cursor);

}  // namespace condor_policy::editor
