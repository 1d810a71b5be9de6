#pragma once

#include <string>

#include "engine/classad/expr.h"

namespace condor_policy::classad {

enum class Style {
  Readable,  // for people and config files: !x, f(a, b), {1, 2}, reals in the fewest digits
  Old,       // byte for byte as the daemons and -long print it
  New,       // as string() and -long:new print it: is, isnt, C escapes, 1.000000000000000E+00
  Indented,  // as unparse() prints it: New, with each item of a list or an ad on its own line
};

// An Unknown prints as <unknown>. All else parses back: Readable and Old in Syntax::Old, the others in
// Syntax::New.
std::string unparse(const Expr& expr, Style style = Style::Readable);
std::string unparse(const Value& value, Style style = Style::Readable);

}  // namespace condor_policy::classad
