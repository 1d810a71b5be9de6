// Splits one logical line into its parts. It judges nothing and changes nothing.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/config/statement.h"
#include "engine/config/traced_text.h"

namespace condor_policy::config {

struct ParsedLine {
  // With its kind, words, operator, value and their spans.
  Statement statement;
  // The first word, unexpanded.
  TracedText name;
};

struct LineSyntax {
  bool insideIf = false;
  // As in Dialect.
  bool blocks = true;
  bool messages = true;
  bool appends = false;
};

ParsedLine parseLine(const TracedText& line, LineSyntax syntax = {});

// What an operator that appends puts between the old value and the new text: " " for `+=`, "," for `+,=` and
// " && " for `+&&=`. Nothing for any other text.
std::optional<std::string> appendSeparator(std::string_view op);

// `if`, `elif`, `else` or `endif`.
bool isControl(const Statement& statement);

}  // namespace condor_policy::config
