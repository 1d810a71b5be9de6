#include "engine/classad/lexer.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "engine/classad/dialect.h"

namespace condor_policy::classad {
namespace {

// Each comes before any that it starts with.
constexpr std::array kSymbolOperators = {Op::Is,        Op::IsNot,      Op::ShiftRightUnsigned,
                                         Op::And,       Op::Or,         Op::Equal,
                                         Op::NotEqual,  Op::LessEqual,  Op::GreaterEqual,
                                         Op::ShiftLeft, Op::ShiftRight, Op::Elvis,
                                         Op::Less,      Op::Greater,    Op::Add,
                                         Op::Subtract,  Op::Multiply,   Op::Divide,
                                         Op::Modulo,    Op::Not,        Op::Complement,
                                         Op::BitAnd,    Op::BitOr,      Op::BitXor};

Token literalToken(Value value) { return {.kind = TokenKind::Literal, .value = std::move(value)}; }
Token malformedToken(std::string why) { return {.kind = TokenKind::Malformed, .text = std::move(why)}; }

std::optional<Token> keywordToken(std::string_view word) {
  if (equalsIgnoreCase(word, "true")) return literalToken(Value::boolean(true));
  if (equalsIgnoreCase(word, "false")) return literalToken(Value::boolean(false));
  if (equalsIgnoreCase(word, "undefined")) return literalToken(Value::undefined());
  if (equalsIgnoreCase(word, "error")) return literalToken(Value::error());
  if (equalsIgnoreCase(word, "is")) return Token{.kind = TokenKind::Operator, .op = Op::Is};
  if (equalsIgnoreCase(word, "isnt")) return Token{.kind = TokenKind::Operator, .op = Op::IsNot};
  return std::nullopt;
}

bool isOctalDigit(char c) { return c >= '0' && c <= '7'; }

// The content of a string in the new syntax.
std::string withoutEscapes(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    char c = text[at++];
    if (c == '\\' && at < text.size()) {
      c = text[at++];
      if (const std::size_t escape = kEscapeLetters.find(c); escape != std::string_view::npos) {
        c = kEscapedCharacters[escape];
      } else if (isOctalDigit(c)) {
        int code = c - '0';
        for (int more = code < 4 ? 2 : 1; more > 0 && at < text.size() && isOctalDigit(text[at]); --more) {
          code = code * 8 + (text[at++] - '0');
        }
        c = static_cast<char>(code);
      }
    }
    result += c;
  }
  return result;
}

}  // namespace

bool isKeyword(std::string_view word) { return keywordToken(word).has_value(); }

Token Lexer::next() {
  Token token = scan();
  token.range = {start_, at_};
  // A hole inside an operator, a number or a comment.
  while (holesRemain() && options_.holes[nextHole_].begin < at_) {
    sawOpenHole_ = true;
    skipHole();
  }
  afterOperand_ = token.kind == TokenKind::Literal || token.kind == TokenKind::Identifier ||
                  token.kind == TokenKind::Hole || token.is(')') || token.is(']') || token.is('}') ||
                  token.is('.');
  if (token.kind != TokenKind::Literal && token.kind != TokenKind::Hole && atHole()) sawOpenHole_ = true;
  return token;
}

void Lexer::skipHole() { at_ = std::min(text_.size(), std::max(at_, options_.holes[nextHole_++].end)); }

bool Lexer::skipDigits() {
  const std::size_t before = at_;
  while (isDigit(peek())) ++at_;
  return at_ > before;
}

// False if the comment is never closed.
bool Lexer::skipComment() {
  const bool isLine = peek(1) == '/';
  const std::size_t close = text_.find(isLine ? "\n" : "*/", at_ + 2);
  at_ = close == std::string_view::npos ? text_.size() : close + (isLine ? 1 : 2);
  while (holesRemain() && options_.holes[nextHole_].begin < at_) skipHole();
  return isLine || close != std::string_view::npos;
}

Token Lexer::scan() {
  while (true) {
    while (isSpace(peek()) && !atHole()) ++at_;
    start_ = at_;
    if (atHole() || peek() != '/' || (peek(1) != '/' && peek(1) != '*')) break;
    if (!skipComment()) return malformedToken("this comment is never closed with '*/'");
  }
  if (holesRemain() && scanWordWithHole()) return {.kind = TokenKind::Hole};
  if (at_ == text_.size()) return {};

  const std::size_t sign = peek() == '-' && !afterOperand_ ? 1 : 0;
  const bool startsNumber = isDigit(peek(sign)) || (peek(sign) == '.' && isDigit(peek(sign + 1)));
  if (startsNumber) {
    at_ += sign;
    if (holesRemain() && scanWordWithHole()) return {.kind = TokenKind::Hole};
    return scanNumber();
  }
  if (isWordCharacter(peek())) return scanWord();
  return peek() == '"' || peek() == '\'' ? scanQuoted() : scanSymbol();
}

// Takes a run of names, numbers, dots and holes, if there is a hole in it.
bool Lexer::scanWordWithHole() {
  const std::size_t before = at_;
  bool found = false;
  while (atHole() || isWordCharacter(peek()) || peek() == '.') {
    if (atHole()) {
      skipHole();
      found = true;
    } else {
      ++at_;
    }
  }
  if (!found) at_ = before;
  sawOpenHole_ = sawOpenHole_ || found;
  return found;
}

Token Lexer::scanNumber() {
  const auto number = [&] { return cat('\'', text_.substr(start_, at_ - start_), '\''); };
  if (peek() == '0' && toLower(peek(1)) == 'x') {
    const std::size_t digits = at_ += 2;
    while (std::isxdigit(static_cast<unsigned char>(peek())) != 0) ++at_;
    // Two forms slip past HTCondor's refusal: -0x10, which is 0, and the real 0x1.8.
    if (at_ == digits || (text_[start_] != '-' && peek() != '.')) {
      return malformedToken(number() + " is hexadecimal, which HTCondor does not read; write it in decimal");
    }
    if (peek() != '.') return literalToken(Value::integer(0));
  }
  skipDigits();
  bool isReal = false;
  if (peek() == '.') {
    ++at_;
    isReal = true;
    if (!skipDigits()) return malformedToken(number() + " needs a digit after the point");
  }
  if (toLower(peek()) == 'e') {
    at_ += peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    isReal = true;
    if (!skipDigits()) return malformedToken(number() + " has no digits in its exponent");
  }
  Token token = numberValue(isReal);
  const std::size_t power = std::string_view("BKMGT").find(toUpper(peek()));
  if (token.kind == TokenKind::Literal && power != std::string_view::npos &&
      !kNoUnitSuffixes.include(options_.version)) {
    ++at_;
    token.value = Value::real(std::ldexp(*token.value.toNumber(), 10 * static_cast<int>(power)));
  }
  return token;
}

Token Lexer::numberValue(bool isReal) {
  const std::string digits(text_.substr(start_, at_ - start_));
  if (isReal) return literalToken(Value::real(std::strtod(digits.c_str(), nullptr)));
  // HTCondor looks for the zero before it looks for a sign, so -010 passes.
  if ((digits.size() > 1 && digits.front() == '0') ||
      (digits.starts_with("-0") && digits.find_first_of("89") != std::string::npos)) {
    return malformedToken(cat('\'', digits, "' has a leading zero, which an integer may not have"));
  }
  std::int64_t integer = 0;
  const bool fits = std::from_chars(digits.data(), digits.data() + digits.size(), integer).ec == std::errc();
  if (!fits && !kHugeLiteralIsZero.include(options_.version)) {
    integer = digits.front() == '-' ? INT64_MIN : INT64_MAX;
  }
  return literalToken(Value::integer(integer));
}

Token Lexer::scanWord() {
  while (isWordCharacter(peek())) ++at_;
  const std::string_view word = text_.substr(start_, at_ - start_);
  if (std::optional<Token> keyword = keywordToken(word)) return *std::move(keyword);
  return {.kind = TokenKind::Identifier, .text = std::string(word)};
}

Token Lexer::scanQuoted() {
  const char quote = text_[at_++];
  const bool isOld = options_.syntax == Syntax::Old;
  std::string content;
  bool hasHole = false;
  while (true) {
    if (atHole()) {
      skipHole();
      hasHole = true;
      continue;
    }
    const char c = peek();
    if (c == '\0') {
      sawOpenHole_ = sawOpenHole_ || hasHole;
      return malformedToken(quote == '"' ? "this string has no closing '\"'"
                                         : "this single quote is never closed; a string takes double quotes");
    }
    ++at_;
    if (c == quote) {
      // The new syntax joins adjacent strings.
      const std::string_view rest = trimLeft(text_.substr(at_));
      if (isOld || !rest.starts_with(quote)) break;
      at_ = text_.size() - rest.size() + 1;
    } else if (c != '\\' || atHole()) {
      content += c;
    } else if (!isOld) {
      content += c;
      if (peek() != '\0') content += text_[at_++];
    } else {
      // At the end of a line, \" is a backslash and the closing quote.
      const bool escapes = peek() == quote && peek(1) != '\0' && peek(1) != '\n';
      content += escapes ? text_[at_++] : c;
    }
  }
  if (hasHole) return {.kind = TokenKind::Hole};
  if (!isOld) content = withoutEscapes(content);
  if (content.find('\0') != std::string::npos) return malformedToken("a string may not hold '\\0'");
  if (quote == '"') return literalToken(Value::string(std::move(content)));
  return {.kind = TokenKind::Identifier, .text = std::move(content)};
}

Token Lexer::scanSymbol() {
  const std::string_view rest = text_.substr(at_);
  if (rest.starts_with('?') && kTightSpacedElvis.include(options_.version)) {
    if (const std::string_view after = trimLeft(rest.substr(1)); after.starts_with(':')) {
      at_ += rest.size() - after.size() + 1;
      return {.kind = TokenKind::Operator, .op = Op::Elvis};
    }
  }
  for (const Op op : kSymbolOperators) {
    if (!rest.starts_with(spelling(op)) || (op == Op::Elvis && !kTightElvis.include(options_.version)))
      continue;
    at_ += spelling(op).size();
    return {.kind = TokenKind::Operator, .op = op};
  }
  if (rest.starts_with("=?")) {
    at_ += 2;
    return malformedToken("'=?' is not an operator; did you mean '=?='?");
  }
  // HTCondor takes two dots for one.
  at_ += rest.starts_with("..") ? 2 : 1;
  if (std::string_view("()[]{},;.?:=").find(rest.front()) != std::string_view::npos) {
    return {.kind = TokenKind::Punctuation, .punctuation = rest.front()};
  }
  while ((static_cast<unsigned char>(peek()) & 0xC0) == 0x80) ++at_;
  return {.kind = TokenKind::Stray};
}

}  // namespace condor_policy::classad
