#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/expr.h"
#include "engine/source/condor_version.h"
#include "engine/source/result.h"

namespace condor_policy::classad {

// HTCondor's own limit on brackets within brackets. We count unary and postfix operators too.
inline constexpr int kMaxNesting = 1000;

// The two differ only in strings: in the old syntax, which config files, submit files and -long use, the one
// escape is \". The new one has C's escapes.
enum class Syntax { Old, New };

struct ParseOptions {
  CondorVersion version = {};
  // The parts of the text whose content is unknown, in order and not overlapping; one may be empty. A hole
  // parses as an Unknown node, which takes in any string, name or number that the hole lies in or touches.
  std::vector<Range> holes = {};
  Syntax syntax = Syntax::Old;
  // As for a submit requirement or an EVALSET: whatever follows a complete expression is dropped.
  bool stopsEarly = false;
};

struct ParseError {
  // The cause in plain words: "'=' does not compare; use '==' or '=?='".
  std::string message;
  // Never past the end of the text; it is empty if something is missing there.
  Range range = {};
  // What to write in place of `range`, when the intent is plain.
  std::optional<std::string> replacement = {};
  // The real content of a hole might make the text parse, so this must not be reported as a fault.
  bool holeMayBeCause = false;

  // For a text that is the whole of `text`.
  Diagnostic toDiagnostic(const Span& text) const;
};

// As HTCondor's daemons parse it. An empty text is an error. Like them, it stops without complaint after a
// complete `a ? b : c` at the top, whatever follows: see ignoredText().
Result<Expr, ParseError> parse(std::string_view text, const ParseOptions& options = {});

// The text after the parsed expression that HTCondor silently drops, as in `a ? b : c) && d`.
std::optional<Range> ignoredText(std::string_view text, const Expr& parsed);

// For a text in our own source code: a mistake in it aborts the program.
Expr parseBuiltIn(std::string_view text);

}  // namespace condor_policy::classad
