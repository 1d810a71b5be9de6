#include "engine/classad/parse_causes.h"

#include <array>

#include "engine/source/collections.h"
#include "engine/source/terminal.h"

namespace condor_policy::classad {
namespace {

struct Lookalike {
  std::string_view character;
  std::string_view description;
  std::string_view plain;
};

constexpr std::array<Lookalike, 14> kLookalikes = {{
    {"\u201C", "a typographic quote", "\""},
    {"\u201D", "a typographic quote", "\""},
    {"\u201E", "a typographic quote", "\""},
    {"\u2018", "a typographic quote", "\""},
    {"\u2019", "a typographic quote", "\""},
    {"\u00A0", "a no-break space", " "},
    {"\u200B", "a zero-width space", ""},
    {"\uFEFF", "a byte-order mark", ""},
    {"\u2013", "a typographic dash", "-"},
    {"\u2014", "a typographic dash", "-"},
    {"\u2212", "a typographic minus", "-"},
    {"\u2264", "a mathematical sign", "<="},
    {"\u2265", "a mathematical sign", ">="},
    {"\u2260", "a mathematical sign", "!="},
}};

struct Misspelling {
  std::string_view written;
  std::string_view meant;
};

// Two tokens that were meant as one operator.
constexpr std::array<Misspelling, 12> kMisspeltOperators = {{
    {"===", "=?="},
    {"!==", "=!="},
    {"=>", ">="},
    {"=<", "<="},
    {"<>", "!="},
    {"= =", "=="},
    {"> =", ">="},
    {"< =", "<="},
    {"& &", "&&"},
    {"| |", "||"},
    {"&&&", "&&"},
    {"|||", "||"},
}};

constexpr std::array<Misspelling, 9> kWordOperators = {{
    {"and", "&&"},
    {"or", "||"},
    {"not", "!"},
    {"eq", "=="},
    {"ne", "!="},
    {"lt", "<"},
    {"le", "<="},
    {"gt", ">"},
    {"ge", ">="},
}};

std::string shownToken(std::string_view text, Range range) {
  constexpr std::size_t kLongest = 40;
  const std::string_view token = range.of(text);
  return cat('\'', token.substr(0, kLongest), token.size() > kLongest ? "...'" : "'");
}

ParseError notAnOperator(std::string_view text, Range range, std::string_view meant) {
  return {cat(shownToken(text, range), " is not an operator; use '", meant, '\''), range, std::string(meant)};
}

// The closing quote is replaced with the opening one, since afterwards it would be part of the string.
ParseError withClosingQuote(ParseError opening, std::string_view text) {
  for (std::size_t at = opening.range.end; at < text.size() && text[at] != '"'; ++at) {
    for (const Lookalike& closing : kLookalikes) {
      // Between double quotes, a single one is an apostrophe.
      const auto isSingle = [](std::string_view quote) { return quote == "\u2018" || quote == "\u2019"; };
      if (closing.plain != "\"" || !text.substr(at).starts_with(closing.character) ||
          isSingle(closing.character) != isSingle(opening.range.of(text)))
        continue;
      opening.replacement = cat('"', Range{opening.range.end, at}.of(text), '"');
      opening.range.end = at + closing.character.size();
      return opening;
    }
  }
  return opening;
}

ParseError explainStray(const Obstacle& at) {
  const Range range = at.token.range;
  const std::string_view character = range.of(at.text);
  if (const Lookalike* const lookalike = firstWith(kLookalikes, &Lookalike::character, character)) {
    std::string advice = cat("use a plain '", lookalike->plain, '\'');
    if (trim(lookalike->plain).empty()) advice = lookalike->plain.empty() ? "remove it" : "use a plain space";
    const ParseError error{cat("this is ", lookalike->description, "; ", advice), range,
                           std::string(lookalike->plain)};
    return lookalike->plain == "\"" ? withClosingQuote(error, at.text) : error;
  }
  if (character == "#") {
    return {"'#' does not start a comment here; put the comment on a line of its own",
            {range.begin, at.text.size()}};
  }
  if (character == "\\")
    return {"a stray backslash; it continues a line only as the line's last character", range};
  if (const std::string_view rest = at.text.substr(range.begin);
      rest.starts_with("$(") && !hasText(rest, ")"))
    return {"this '$(' has no ')', so no macro was expanded here", range};
  if (character == "$") return {"a '$' is left in the expression; no macro was expanded here", range};
  return {cat('\'', printable(character), "' may stand only inside a string in double quotes"), range};
}

// The causes that do not depend on what the parser was waiting for.
std::optional<ParseError> explainToken(const Obstacle& at) {
  if (at.token.kind == TokenKind::Malformed) return ParseError{at.token.text, at.token.range};
  if (at.token.kind == TokenKind::Stray) return explainStray(at);
  for (const std::size_t begin : {at.previous.range.begin, at.token.range.begin}) {
    for (const auto& [written, meant] : kMisspeltOperators) {
      const Range range = {begin, begin + written.size()};
      if (range.end > at.token.range.begin && at.text.substr(begin).starts_with(written)) {
        return notAnOperator(at.text, range, meant);
      }
    }
  }
  return std::nullopt;
}

// 4G, 30min, 1.2.3
std::optional<ParseError> explainNumberTail(const Obstacle& at) {
  const Type type = at.previous.value.type();
  const char next = at.text[at.token.range.begin];
  if ((type != Type::Integer && type != Type::Real) || at.previous.range.end != at.token.range.begin ||
      (!isWordCharacter(next) && next != '.')) {
    return std::nullopt;
  }
  Range range = {at.previous.range.begin, at.token.range.end};
  while (range.end < at.text.size() && (isWordCharacter(at.text[range.end]) || at.text[range.end] == '.')) {
    ++range.end;
  }
  const std::string_view advice = isLetter(next)
                                      ? "numbers take no unit, so write it out in the attribute's own unit"
                                      : "put it in double quotes if it is a string";
  return ParseError{cat(shownToken(at.text, range), " is not a number; ", advice), range};
}

std::optional<ParseError> explainWordOperator(const Obstacle& at) {
  for (const auto& [written, meant] : kWordOperators) {
    const Token& word = written == "not" ? at.previous : at.token;
    if (word.kind == TokenKind::Identifier && equalsIgnoreCase(word.range.of(at.text), written)) {
      return notAnOperator(at.text, word.range, meant);
    }
  }
  if (at.previous.kind == TokenKind::Identifier && equalsIgnoreCase(at.previous.text, "if")) {
    return ParseError{"an expression has no 'if'; use 'condition ? a : b'", at.previous.range};
  }
  return std::nullopt;
}

bool isCloser(const Token& token) { return token.is(')') || token.is(']') || token.is('}'); }

ParseError explainUnbalanced(const Obstacle& at) {
  const std::string found = shownToken(at.text, at.token.range);
  if (at.open == nullptr)
    return {cat("this ", found, " closes nothing; a bracket is missing or it is extra"), at.token.range};
  if (at.open->is('?')) return {"this '?' has no ':' and second branch", at.open->range};
  const std::string open = shownToken(at.text, at.open->range);
  if (at.token.kind == TokenKind::End) return {cat("this ", open, " is never closed"), at.open->range};
  return {cat(found, " does not match the ", open, " before it"), at.token.range};
}

}  // namespace

ParseError explainMissingOperand(const Obstacle& at) {
  if (std::optional<ParseError> error = explainToken(at)) return *error;
  const std::string found = shownToken(at.text, at.token.range);
  if (at.previous.kind == TokenKind::End) {
    if (at.token.kind == TokenKind::End) return {"the expression is empty", at.token.range};
    return {cat("the expression starts with ", found, ", which needs a value before it"), at.token.range};
  }
  const std::string previous = shownToken(at.text, at.previous.range);
  if (at.token.kind == TokenKind::End) {
    return {cat("the expression ends after ", previous, ", where a value must follow"), at.previous.range};
  }
  if (at.previous.op == Op::Elvis && (at.token.op == Op::Not || at.token.op == Op::Subtract)) {
    return {cat("'?:' binds tighter than ", found, "; put what follows '?:' in parentheses"), at.token.range};
  }
  return {cat("a value is missing between ", previous, " and ", found), at.token.range};
}

ParseError explainAfterOperand(const Obstacle& at) {
  if (std::optional<ParseError> error = explainToken(at)) return *error;
  if (at.token.kind == TokenKind::End || isCloser(at.token)) return explainUnbalanced(at);
  if (std::optional<ParseError> error = explainNumberTail(at)) return *error;
  if (std::optional<ParseError> error = explainWordOperator(at)) return *error;
  const Range range = at.token.range;
  if (at.text.substr(range.begin).starts_with("=!"))
    return notAnOperator(at.text, {range.begin, range.end + 1}, "=!=");
  if (at.token.is('=')) return {"'=' does not compare; use '==' or '=?='", range, "=="};
  if (at.token.is(','))
    return {"a comma may stand only in a {list} or between a function's arguments", range};
  if (at.token.is(';')) return {"an expression does not end with ';'", range, ""};
  if (at.token.is(':')) return {"this ':' has no '?' before it", range};
  return {cat("an operator is missing between ", shownToken(at.text, at.previous.range), " and ",
              shownToken(at.text, range)),
          range};
}

ParseError explainExpected(const Obstacle& at, std::string_view wanted) {
  if (std::optional<ParseError> error = explainToken(at)) return *error;
  const std::string found =
      at.token.kind == TokenKind::End ? "" : ", not " + shownToken(at.text, at.token.range);
  return {cat(wanted, " must follow ", shownToken(at.text, at.previous.range), found), at.token.range};
}

}  // namespace condor_policy::classad
