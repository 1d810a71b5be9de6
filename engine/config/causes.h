// Puts in plain words why HTCondor refuses a line or a file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/config/statement_parser.h"
#include "engine/config/traced_text.h"

namespace condor_policy::config {

// A character that came from a word processor or a web page, and looks like one that HTCondor knows.
struct OddCharacter {
  Range range;
  // "a no-break space (U+00A0)"
  std::string description;
  // What it stands in for; empty if it should just go.
  std::string_view plain;
};

// The next carriage return that has more text after it on its line, or npos. HTCondor ends no line there.
std::size_t findBareCarriageReturn(std::string_view text, std::size_t from = 0);

std::optional<OddCharacter> findOddCharacter(std::string_view text);

// If a condition, a template's name or a path was refused and holds an odd character, names it and points at
// it.
void blameOddCharacter(SyntaxError& error);

// "it is UTF-16 text; ...", if these bytes cannot be read as a config at all.
std::optional<std::string> whyNotText(std::string_view bytes);

// For a line with no operator, or with an illegal name (given expanded). `previous` is the statement before.
SyntaxError explainBadLine(const TracedText& line, const ParsedLine& parsed, std::string_view name,
                           const Statement* previous);

}  // namespace condor_policy::config
