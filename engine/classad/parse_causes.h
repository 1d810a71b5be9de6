#pragma once

#include <string_view>

#include "engine/classad/lexer.h"

// Turns the token at which the parser stopped into the mistake that a person made.
namespace condor_policy::classad {

struct Obstacle {
  std::string_view text;
  const Token& previous;  // of kind End at the start of the text
  const Token& token;
  // The innermost bracket or '?' that is still open, or null.
  const Token* open;
};

ParseError explainMissingOperand(const Obstacle& obstacle);
// An operand is complete, and what follows neither continues nor closes it.
ParseError explainAfterOperand(const Obstacle& obstacle);
// `wanted` is such as "an attribute's name".
ParseError explainExpected(const Obstacle& obstacle, std::string_view wanted);

}  // namespace condor_policy::classad
