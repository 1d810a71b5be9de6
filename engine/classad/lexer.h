#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "engine/classad/parser.h"

namespace condor_policy::classad {

// The new syntax writes each of the first as a backslash and the letter below it.
inline constexpr std::string_view kEscapedCharacters = "\a\b\f\n\r\t\v\\";
inline constexpr std::string_view kEscapeLetters = "abfnrtv\\";

// true, false, undefined, error, is and isnt, in any case.
bool isKeyword(std::string_view word);

enum class TokenKind {
  End,
  Literal,
  Identifier,
  Hole,
  Operator,     // + and - come as Op::Add and Op::Subtract
  Punctuation,  // one of ( ) [ ] { } , ; . ? : =
  Malformed,    // `text` says why
  Stray,        // a character that the language does not use
};

struct Token {
  TokenKind kind = TokenKind::End;
  Range range = {};
  Op op = Op::None;
  char punctuation = 0;
  Value value = {};
  std::string text = {};

  bool is(char mark) const { return punctuation == mark; }
};

class Lexer {
 public:
  Lexer(std::string_view text, const ParseOptions& options) : text_(text), options_(options) {}

  Token next();
  // Whether a token so far might be something else entirely, given the content of a hole.
  bool sawOpenHole() const { return sawOpenHole_; }
  bool holesRemain() const { return nextHole_ < options_.holes.size(); }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool atHole() const { return holesRemain() && options_.holes[nextHole_].begin <= at_; }
  void skipHole();
  bool skipDigits();
  bool skipComment();

  Token scan();
  bool scanWordWithHole();
  Token scanNumber();
  Token numberValue(bool isReal);
  Token scanWord();
  Token scanQuoted();
  Token scanSymbol();

  std::string_view text_;
  const ParseOptions& options_;
  std::size_t at_ = 0;
  std::size_t start_ = 0;
  std::size_t nextHole_ = 0;
  bool afterOperand_ = false;
  bool sawOpenHole_ = false;
};

}  // namespace condor_policy::classad
