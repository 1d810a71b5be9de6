#include "engine/repository/erb/scanner.h"

#include <algorithm>

#include "engine/repository/common/output.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/values.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::erb {

Scanner::NestingLevel::NestingLevel(Scanner& scanner) : scanner_(scanner) {
  if (++scanner_.depth_ > kMaxNesting) scanner_.passNestingLimit();
}

void Scanner::passNestingLimit() {
  fail(cat("the code passes the limit of ", kMaxNesting, " levels of nesting"));
  exhausted_ = true;
}

char Scanner::peek(std::size_t ahead) const {
  return failure_ || at_ + ahead >= code_.size() ? '\0' : code_[at_ + ahead];
}

std::string_view Scanner::wordAhead() {
  skipBlanks();
  std::size_t size = 0;
  while (isWordCharacter(peek(size))) ++size;
  return code_.substr(at_, size);
}

bool Scanner::sees(std::string_view sign) {
  skipBlanks();
  return isAt(sign) && !(isLetter(sign.back()) && isWordCharacter(peek(sign.size())));
}

bool Scanner::take(std::string_view sign) {
  if (!sees(sign)) return false;
  at_ += sign.size();
  return true;
}

void Scanner::expect(std::string_view sign) {
  if (!take(sign)) fail(cat("'", sign, "' is missing"));
}

void Scanner::skipLines() {
  while (take("\n")) {
  }
}

RubySyntax Scanner::fail(std::string message) {
  if (!failure_) failure_ = Diagnostic{std::move(message), tagAt(at_)};
  return {};
}

bool Scanner::mayRecover() {
  // Each reads some code again, so their number bounds the time.
  constexpr int kMaxRecoveries = 200;
  return failure_ && !exhausted_ && ++recoveries_ <= kMaxRecoveries;
}

bool Scanner::followsSpace() const { return at_ > 0 && isSpace(code_[at_ - 1]); }

Span Scanner::spanFrom(std::size_t start) const {
  if (code_.empty()) return {};
  start = std::min(start, code_.size() - 1);
  const std::size_t size = at_ > start ? trimRight(code_.substr(start, at_ - start)).size() : 0;
  return script_.code.spanOf({start, start + std::max<std::size_t>(size, 1)});
}

Span Scanner::tagAt(std::size_t start) const {
  const auto after = script_.tags.upper_bound(start);
  return after == script_.tags.begin() ? spanFrom(start) : std::prev(after)->second;
}

RubySyntax Scanner::make(RubyForm form, std::string_view name, std::vector<RubySyntax> parts,
                         std::size_t start) {
  RubySyntax made = {.form = form, .name = std::string(name), .parts = std::move(parts)};
  made.prints = form == RubyForm::Literal || form == RubyForm::Print;
  const bool isTag =
      form == RubyForm::Print || form == RubyForm::Arm || form == RubyForm::Block || form == RubyForm::While;
  made.span = isTag ? tagAt(start) : spanFrom(start);
  for (const RubySyntax& part : made.parts) {
    made.height = std::max(made.height, part.height + 1);
    made.prints = made.prints || part.prints;
  }
  // A level of code is up to three of the tree.
  if (made.height <= 3 * kMaxNesting) return made;
  passNestingLimit();
  return {};
}

RubySyntax Scanner::constant(Data value, std::size_t start) {
  return {.value = std::move(value), .span = spanFrom(start)};
}

RubySyntax Scanner::textFrom(std::size_t start) {
  return constant(Data::text(script_.code.slice({start, at_})), start);
}

RubySyntax Scanner::operation(std::span<const Infix> table, int least) {
  const NestingLevel level(*this);
  skipBlanks();
  const std::size_t start = at_;
  RubySyntax left = operand();
  while (true) {
    skipBlanks();
    const Infix* infix =
        firstThat(table, [this](const Infix& one) { return peek() == one.sign[0] && sees(one.sign); });
    if (infix == nullptr || infix->strength < least) return left;
    at_ += infix->sign.size();
    skipLines();
    const std::string_view sign = infix->sign == "and" ? "&&" : infix->sign == "or" ? "||" : infix->sign;
    RubySyntax right = operation(table, infix->strength + (sign == "**" ? 0 : 1));
    left = make(sign == "&&" || sign == "||" ? RubyForm::Logic : RubyForm::Operator, sign,
                partsOf(std::move(left), std::move(right)), start);
    left.value = Data::boolean(isLetter(infix->sign[0]));
  }
}

std::vector<RubySyntax> Scanner::ifArms(bool isUnless) {
  std::vector<RubySyntax> arms;
  do {
    const std::size_t tag = at_;
    RubySyntax test = condition();
    if (isUnless && arms.empty()) test = node(RubyForm::Not, tag, std::move(test));
    arms.push_back(node(RubyForm::Arm, tag, std::move(test), armBody()));
  } while (take("elsif"));
  if (const std::size_t tag = at_; take("else")) arms.push_back(node(RubyForm::Arm, tag, armBody()));
  return arms;
}

RubySyntax Scanner::number() {
  const std::size_t start = at_;
  std::string digits;
  for (; isWordCharacter(peek()) || (peek() == '.' && isDigit(peek(1))); ++at_) {
    if (peek() != '_') digits += peek();
  }
  const bool isReal = !digits.starts_with("0x") && digits.find_first_of(".e") != std::string::npos;
  return constant(isReal ? parsedReal(digits) : parsedIntegerLiteral(digits), start);
}

RubySyntax Scanner::quoted(char close, Quoting quoting, std::size_t end) {
  const std::size_t start = at_;
  const std::size_t bracket = std::string_view(")]}").find(close);
  const char open = bracket == std::string_view::npos ? '\0' : "([{"[bracket];
  std::vector<RubySyntax> pieces;
  std::size_t run = at_;
  const auto endRun = [&](std::size_t upTo) {
    if (upTo > run) pieces.push_back({.value = Data::text(script_.code.slice({run, upTo}))});
  };
  for (int nested = 0; at_ < end && (close == '\0' || peek() != close || nested > 0);) {
    const std::size_t here = at_;
    const char c = peek();
    if (c == '\0' || c == Script::kTagEnd) {
      fail("this string has no closing quote");
      break;
    }
    if (c == '\\' && peek(1) != '\0') {
      const char next = peek(1);
      at_ += 2;
      if (quoting == Quoting::Regexp || (quoting == Quoting::Single && next != close && next != '\\'))
        continue;
      endRun(here);
      const std::string meaning = quoting == Quoting::Single ? cat(next) : escaped(next);
      const Span place = script_.code.spanOf({here, at_});
      pieces.push_back({.value = meaning == config::kHoleText ? Data() : Data::text(madeAt(meaning, place))});
      run = at_;
    } else if (std::optional<RubySyntax> value =
                   quoting == Quoting::Single ? std::nullopt : interpolation()) {
      endRun(here);
      pieces.push_back(std::move(*value));
      run = at_;
    } else {
      nested += (c == open ? 1 : 0) - (c == close ? 1 : 0);
      ++at_;
    }
  }
  endRun(at_);
  if (close != '\0' && !failure_) ++at_;
  return make(quoting == Quoting::Regexp ? RubyForm::Regexp : RubyForm::String, "", std::move(pieces), start);
}

RubySyntax Scanner::literal() {
  const auto found = script_.literals.find(at_++);
  if (found == script_.literals.end()) return fail("a control character stands in the code");
  return {.form = RubyForm::Literal, .value = Data::text(found->second), .prints = true};
}

}  // namespace condor_policy::repository::erb
