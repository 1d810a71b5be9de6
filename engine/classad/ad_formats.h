#pragma once

#include <cstddef>
#include <string_view>

#include "engine/classad/ad_file.h"
#include "engine/classad/parser.h"

namespace condor_policy::classad {

class AdIndex;

// What is particular to one form of ad file.
struct FormatRules {
  // Indexes from `begin`, which is between ads, to the first place between ads at or after `stop`, and gives
  // that place.
  std::size_t (*scan)(std::string_view text, std::size_t begin, std::size_t stop, AdIndex& index);
  // A place after `from` that is very likely between ads, or npos.
  std::size_t (*findBoundary)(std::string_view text, std::size_t from);
  // One value, as scan() marked it out.
  Result<Expr, ParseError> (*decode)(std::string_view text, CondorVersion version);
};

FormatRules longRules();
FormatRules jsonRules();
FormatRules xmlRules();
FormatRules newRules();
FormatRules rulesOf(AdFormat format);

// The line that starts at `at`, without its line feed.
inline std::string_view lineFrom(std::string_view text, std::size_t at) {
  return text.substr(at, text.find('\n', at) - at);
}

// Whether the tools print such a line between ads: "-- Schedd: ...", "*** Offset = ...". It is trimmed.
inline bool isBanner(std::string_view line) { return line.starts_with("--") || line.starts_with("***"); }

// The name of a line "Name = value", or "".
std::string_view nameOfLine(std::string_view line);

}  // namespace condor_policy::classad
