#include <algorithm>
#include <array>
#include <utility>

#include "engine/repository/jinja/syntax.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

// From the loosest to the tightest. The empty level is that of `not` and the comparisons.
constexpr std::array<std::string_view, 7> kOperatorLevels = {"or", "and", "", "+ -", "~", "* / // %", "**"};
constexpr std::size_t kComparisonLevel = 2;

JinjaExpression literal(Data value) { return {.value = std::move(value)}; }

}  // namespace

const JinjaToken& JinjaTagParser::peek(std::size_t ahead) const {
  static const JinjaToken kEnd;
  return !failed_ && next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : kEnd;
}

bool JinjaTagParser::sees(std::string_view word, std::size_t ahead) const { return peek(ahead).text == word; }

bool JinjaTagParser::accept(std::string_view word) {
  if (!sees(word)) return false;
  ++next_;
  return true;
}

std::string JinjaTagParser::name() {
  failed_ = peek().kind != JinjaTokenKind::Name;
  return failed_ ? std::string() : tokens_[next_++].text;
}

// Of ansible.builtin.join, only the last part counts.
std::string JinjaTagParser::dottedName() {
  std::string whole = name();
  while (accept(".")) whole += '.' + name();
  constexpr std::string_view kBuiltIn = "ansible.builtin.";
  return whole.starts_with(kBuiltIn) ? whole.substr(kBuiltIn.size()) : whole;
}

void JinjaTagParser::add(JinjaExpression& parent, JinjaExpression operand) {
  parent.height = std::max(parent.height, operand.height + 1);
  failed_ = failed_ || parent.height > kMaxNesting;
  parent.operands.push_back(std::move(operand));
}

JinjaExpression JinjaTagParser::node(JinjaForm kind, std::string name, JinjaExpression first) {
  JinjaExpression parent{kind, std::move(name)};
  add(parent, std::move(first));
  return parent;
}

JinjaExpression JinjaTagParser::tuple(bool withConditional) {
  const auto item = [&] { return withConditional ? expression() : binary(0); };
  JinjaExpression first = item();
  if (!sees(",")) return first;
  JinjaExpression all = node(JinjaForm::Tuple, {}, std::move(first));
  while (accept(",") && !isAtEnd() && !sees(")")) add(all, item());
  return all;
}

JinjaExpression JinjaTagParser::target() {
  JinjaExpression first = postfix(primary());
  if (!sees(",")) return first;
  JinjaExpression all = node(JinjaForm::Tuple, {}, std::move(first));
  while (accept(",")) add(all, primary());
  return all;
}

JinjaExpression JinjaTagParser::expression() {
  failed_ = ++depth_ > kMaxNesting || failed_;
  JinjaExpression value = failed_ ? JinjaExpression() : binary(0);
  while (accept("if")) {
    JinjaExpression choice = node(JinjaForm::Conditional, {}, binary(0));
    add(choice, std::move(value));
    if (accept("else")) add(choice, expression());
    value = std::move(choice);
  }
  --depth_;
  return value;
}

JinjaExpression JinjaTagParser::binary(std::size_t level) {
  if (level == kOperatorLevels.size()) return unary(true);
  if (level == kComparisonLevel) return comparison();
  JinjaExpression left = binary(level + 1);
  while (isWordOf(peek().text, kOperatorLevels[level])) {
    left = node(JinjaForm::Binary, tokens_[next_++].text, std::move(left));
    add(left, binary(level + 1));
  }
  return left;
}

JinjaExpression JinjaTagParser::comparison() {
  int negations = 0;
  while (accept("not")) ++negations;
  JinjaExpression chain = node(JinjaForm::Compare, {}, binary(kComparisonLevel + 1));
  while (isWordOf(peek().text, "== != < <= > >= in") || (sees("not") && sees("in", 1))) {
    chain.keywords.push_back(peek().text);
    next_ += sees("not") ? 2 : 1;
    add(chain, binary(kComparisonLevel + 1));
  }
  JinjaExpression result = chain.keywords.empty() ? std::move(chain.operands.front()) : std::move(chain);
  for (; negations > 0 && !failed_; --negations) result = node(JinjaForm::Unary, "not", std::move(result));
  return result;
}

JinjaExpression JinjaTagParser::unary(bool withFilters) {
  JinjaExpression value;
  if (sees("-") || sees("+")) {
    std::string sign = tokens_[next_++].text;
    failed_ = ++depth_ > kMaxNesting;
    value = node(JinjaForm::Unary, std::move(sign), unary(false));
    --depth_;
  } else {
    value = postfix(primary());
  }
  while (withFilters && (sees("|") || sees("is")))
    value = accept("|") ? filters(std::move(value)) : test(std::move(value));
  return value;
}

JinjaExpression JinjaTagParser::filters(JinjaExpression subject) {
  do {
    subject = node(JinjaForm::Filter, dottedName(), std::move(subject));
    if (sees("(")) subject = arguments(std::move(subject));
  } while (accept("|"));
  return subject;
}

JinjaExpression JinjaTagParser::test(JinjaExpression subject) {
  expect("is");
  const bool isNegated = accept("not");
  JinjaExpression call = node(JinjaForm::Test, dottedName(), std::move(subject));
  const bool isWord = peek().kind == JinjaTokenKind::Name && !isWordOf(peek().text, "else or and");
  if (sees("(")) {
    call = arguments(std::move(call));
  } else if (isWord || peek().kind == JinjaTokenKind::Literal || sees("[") || sees("{")) {
    add(call, postfix(primary()));
  }
  return isNegated ? node(JinjaForm::Unary, "not", std::move(call)) : call;
}

JinjaExpression JinjaTagParser::arguments(JinjaExpression call) {
  expect("(");
  while (!failed_ && !accept(")")) {
    if (sees("=", 1)) {
      call.keywords.push_back(name());
      expect("=");
    } else if (!call.keywords.empty()) {
      failed_ = true;
    }
    add(call, expression());
    if (!sees(")")) expect(",");
  }
  return call;
}

JinjaExpression JinjaTagParser::primary() {
  if (peek().kind == JinjaTokenKind::Literal) {
    Data value = tokens_[next_++].value;
    if (!value.is(DataKind::Text)) return literal(std::move(value));
    TracedText text = value.asText();
    while (peek().value.is(DataKind::Text)) text.append(tokens_[next_++].value.asText());
    return literal(Data::text(std::move(text)));
  }
  if (accept("[")) return collection(JinjaForm::List, "]");
  if (accept("{")) return collection(JinjaForm::Dict, "}");
  if (accept("(")) {
    JinjaExpression inner = sees(")") ? JinjaExpression{JinjaForm::Tuple} : tuple();
    expect(")");
    return inner;
  }
  if (accept("true") || accept("True")) return literal(Data::boolean(true));
  if (accept("false") || accept("False")) return literal(Data::boolean(false));
  if (accept("none") || accept("None")) return literal(Data::null());
  return {JinjaForm::Name, name()};
}

JinjaExpression JinjaTagParser::collection(JinjaForm kind, std::string_view close) {
  JinjaExpression all{kind};
  while (!failed_ && !accept(close)) {
    add(all, expression());
    if (kind == JinjaForm::Dict) {
      expect(":");
      add(all, expression());
    }
    if (!sees(close)) expect(",");
  }
  return all;
}

JinjaExpression JinjaTagParser::postfix(JinjaExpression owner) {
  while (sees(".") || sees("[") || sees("(")) {
    if (sees("(")) {
      owner = arguments(node(JinjaForm::Call, {}, std::move(owner)));
    } else if (!accept(".")) {
      owner = subscript(std::move(owner));
    } else if (peek().value.is(DataKind::Integer)) {
      owner = node(JinjaForm::Member, {}, std::move(owner));
      add(owner, literal(tokens_[next_++].value));
    } else {
      owner = node(JinjaForm::Member, name(), std::move(owner));
      add(owner, literal(Data::text(owner.name)));
    }
  }
  return owner;
}

JinjaExpression JinjaTagParser::subscript(JinjaExpression owner) {
  const auto bound = [this] { return sees(":") || sees("]") ? literal(Data::null()) : expression(); };
  expect("[");
  JinjaExpression part = node(JinjaForm::Member, {}, std::move(owner));
  add(part, bound());
  if (accept(":")) {
    part.kind = JinjaForm::Slice;
    add(part, bound());
    add(part, accept(":") ? bound() : literal(Data::null()));
  }
  expect("]");
  return part;
}

JinjaExpression parseExpression(const TracedText& source) {
  const std::vector<JinjaToken> tokens = tokensOf(source);
  JinjaTagParser parser(tokens);
  JinjaExpression whole = parser.tuple();
  return parser.succeeded() ? std::move(whole) : JinjaExpression();
}

}  // namespace condor_policy::repository::jinja
