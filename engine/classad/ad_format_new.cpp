#include "engine/classad/ad_cursor.h"

// -long:new: [ Name = value; ... ] for each ad, in any number of {lists} or none.
namespace condor_policy::classad {
namespace {

bool skipNewComment(AdCursor& in) {
  if (in.peek() != '/' || !(in.accept("//") || in.accept("/*"))) return false;
  in.skipPast(in.text[in.at - 1] == '/' ? "\n" : "*/");
  return true;
}

void skipNewSpace(AdCursor& in) {
  in.skipSpace();
  while (skipNewComment(in)) in.skipSpace();
}

// To the ';' or ']' that ends the value.
bool skipNewValue(AdCursor& in) {
  for (std::size_t depth = 0; !in.atEnd();) {
    const char c = in.peek();
    if (depth == 0 && (c == ';' || c == ']')) return true;
    if (c == '(' || c == '[' || c == '{') ++depth;
    if ((c == ')' || c == ']' || c == '}') && depth > 0) --depth;
    if (c == '"' || c == '\'') {
      in.skipQuoted();
    } else if (!skipNewComment(in)) {
      ++in.at;
    }
  }
  return false;
}

bool scanNewName(AdCursor& in) {
  const std::size_t lead = in.at;
  const bool isQuoted = in.peek() == '\'';
  if (isQuoted && !in.skipQuoted()) return false;
  while (!isQuoted && isWordCharacter(in.peek())) ++in.at;
  const std::string_view name = isQuoted ? in.text.substr(lead + 1, in.at - lead - 2) : in.since(lead);
  skipNewSpace(in);
  if (name.empty() || !in.accept("=")) return false;
  in.index.takeName(name, in.since(lead));
  return true;
}

void scanNewAd(AdCursor& in) {
  in.index.beginAd(in.here());
  ++in.at;
  for (skipNewSpace(in); !in.accept("]"); skipNewSpace(in)) {
    if (in.accept(";")) continue;
    const std::size_t expected = in.index.takeExpectedName(in.rest());
    in.at += expected;
    if (expected == 0 && !scanNewName(in)) return in.giveUp("'Name = value' or ']'");
    const std::size_t begin = in.at;
    if (!skipNewValue(in)) return in.giveUp("';' or ']'");
    in.index.addValue(trim(in.since(begin)));
  }
  in.index.endAd(in.here());
}

std::size_t scanNew(std::string_view text, std::size_t begin, std::size_t stop, AdIndex& index) {
  AdCursor in = {text, begin, index};
  for (skipNewSpace(in); in.at < stop; skipNewSpace(in)) {
    if (in.peek() == '[') {
      scanNewAd(in);
    } else if (!in.accept("{") && !in.accept("}") && !in.accept(",")) {
      in.skipLine();
    }
  }
  return in.at;
}

std::size_t findNewBoundary(std::string_view text, std::size_t from) {
  const std::size_t found = text.find("\n[", from);
  return found == std::string_view::npos ? found : found + 1;
}

Result<Expr, ParseError> decodeNew(std::string_view text, CondorVersion version) {
  return parse(text, {.version = version, .syntax = Syntax::New});
}

}  // namespace

FormatRules newRules() { return {scanNew, findNewBoundary, decodeNew}; }

}  // namespace condor_policy::classad
