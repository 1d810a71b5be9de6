#include <array>

#include "engine/repository/erb/ruby_parser.h"
#include "engine/source/text.h"

namespace condor_policy::repository::erb {

std::string RubyParser::escaped(char c) const {
  const std::size_t known = std::string_view("ntrs").find(c);
  if (known != std::string_view::npos) return cat("\n\t\r "[known]);
  if (isDigit(c) || hasText("abcefuvxCM", cat(c))) return std::string(config::kHoleText);
  return c == '\n' ? "" : cat(c);
}

std::optional<RubySyntax> RubyParser::interpolation() {
  if (isAt("#@") && isLetter(peek(2))) {
    ++at_;
    return primary();
  }
  if (!isAt("#{")) return std::nullopt;
  at_ += 2;
  RubySyntax value = statements();
  expect("}");
  return value;
}

RubySyntax RubyParser::logical() {
  const std::size_t start = at_;
  RubySyntax left = negation();
  for (std::string_view word; isWordOf(word = wordAhead(), "and or");) {
    at_ += word.size();
    skipLines();
    left = make(RubyForm::Logic, word == "and" ? "&&" : "||", partsOf(std::move(left), negation()), start);
  }
  return left;
}

RubySyntax RubyParser::negation() {
  const std::size_t start = at_;
  if (!take("not")) return expression();
  const NestingLevel level(*this);
  return node(RubyForm::Not, start, negation());
}

RubySyntax RubyParser::expression() {
  // Those of strength -1 assign, and only hide the operator that they start with.
  static constexpr std::array<Infix, 30> kOperators = {
      {{"||=", -1}, {"&&=", -1}, {"+=", -1}, {"-=", -1}, {"*=", -1}, {"/=", -1}, {"|=", -1}, {"...", 1},
       {"..", 1},   {"||", 2},   {"&&", 3},  {"<=>", 4}, {"===", 4}, {"==", 4},  {"!=", 4},  {"=~", 4},
       {"!~", 4},   {"<<", 8},   {"<=", 5},  {">=", 5},  {"<", 5},   {">", 5},   {"|", 6},   {"&", 7},
       {"+", 9},    {"-", 9},    {"**", 11}, {"*", 10},  {"/", 10},  {"%", 10}}};
  skipBlanks();
  const std::size_t start = at_;
  RubySyntax left = operation(kOperators);
  if (take("?")) {
    const NestingLevel level(*this);
    skipLines();
    RubySyntax yes = node(RubyForm::Arm, start, std::move(left), expression());
    skipLines();
    expect(":");
    skipLines();
    return node(RubyForm::If, start, std::move(yes), node(RubyForm::Arm, start, expression()));
  }
  for (const std::string_view sign : {"||=", "&&=", "+=", "-=", "*=", "/=", "|=", "="}) {
    if (isAt("=>") || !take(sign)) continue;
    const NestingLevel level(*this);
    skipLines();
    return make(RubyForm::Assign, sign.substr(0, sign.size() - 1), partsOf(std::move(left), expression()),
                start);
  }
  return left;
}

RubySyntax RubyParser::operand() {
  skipBlanks();
  const std::size_t start = at_;
  if (peek() == '-' && isDigit(peek(1))) {
    ++at_;
    RubySyntax negative = make(RubyForm::Method, "-@", partsOf(number()), start);
    // The power is taken first.
    return sees("**") ? RubySyntax() : postfix(std::move(negative), start);
  }
  if (peek() != '!' && peek() != '-') return postfix(primary(), start);
  const NestingLevel level(*this);
  return code_[at_++] == '!' ? node(RubyForm::Not, start, operand())
                             : make(RubyForm::Method, "-@", partsOf(operand()), start);
}

std::string RubyParser::methodName() {
  std::string name(wordAhead());
  at_ += name.size();
  if (name.empty()) fail("a name is missing");
  if ((peek() == '?' || peek() == '!') && peek(1) != '=') name += code_[at_++];
  return name;
}

bool RubyParser::startsBareArgument() {
  const std::string_view word = wordAhead();
  if (!followsSpace()) return false;
  if (!word.empty())
    return !isWordOf(word, "if unless while until and or then do end else elsif when rescue in");
  const char c = peek();
  return c == '"' || c == '\'' || c == '@' || c == '$' || c == '[' || c == '(' ||
         (c == '%' && isLetter(peek(1)) && !isWordCharacter(peek(2)) && !isSpace(peek(2))) || isAt("::") ||
         (c == ':' && isLetter(peek(1))) || isAt("<<-") || isAt("<<~") || (c == '/' && peek(1) == '^');
}

void RubyParser::arguments(std::vector<RubySyntax>& parts, std::string_view close) {
  const NestingLevel level(*this);
  const std::size_t start = at_;
  const bool leftDo = std::exchange(leavesDo_, close.empty());
  std::vector<RubySyntax> pairs;
  do {
    skipLines();
    if (!close.empty() && sees(close)) break;
    const std::size_t here = at_;
    const std::size_t label = wordAhead().size();
    if (label > 0 && peek(label) == ':' && peek(label + 1) != ':') {
      at_ += label;
      pairs.push_back(textFrom(here));
      ++at_;
      skipLines();
      pairs.push_back(expression());
    } else if (take("&:")) {
      const RubySyntax item = make(RubyForm::Variable, "item", {}, here);
      RubySyntax names = node(RubyForm::List, here, make(RubyForm::Parameter, "item", {}, here));
      const bool isSign = peek() == '+' || peek() == '*';
      RubySyntax body =
          isSign ? constant({}, at_++) : make(RubyForm::Method, methodName(), partsOf(item), here);
      parts.push_back(node(RubyForm::Block, here, std::move(names), std::move(body)));
    } else if (take("*")) {
      parts.push_back(node(RubyForm::Splat, here, operand()));
    } else if (RubySyntax value = negation(); take("=>")) {
      skipLines();
      pairs.push_back(std::move(value));
      pairs.push_back(expression());
    } else {
      parts.push_back(std::move(value));
    }
    if (!close.empty()) skipLines();
  } while (take(","));
  if (!pairs.empty()) parts.push_back(make(RubyForm::Hash, "", std::move(pairs), start));
  if (!close.empty()) expect(close);
  leavesDo_ = leftDo;
}

bool RubyParser::callTail(std::vector<RubySyntax>& parts, bool isMethod) {
  const std::size_t start = at_;
  bool found = true;
  if (peek() == '(') {
    ++at_;
    arguments(parts, ")");
  } else if (startsBareArgument() || (isMethod && followsSpace() && peek() == '-' && isDigit(peek(1)))) {
    arguments(parts, "");
  } else {
    found = false;
  }
  const std::size_t end = at_;
  if (sees("{") || (!leavesDo_ && sees("do"))) {
    parts.push_back(block(start));
    return true;
  }
  if (!failure_) at_ = found ? end : start;
  return found;
}

RubySyntax RubyParser::postfix(RubySyntax receiver, std::size_t start) {
  while (!failure_) {
    const std::size_t end = at_;
    if (peek() == '[') {
      ++at_;
      std::vector<RubySyntax> parts = partsOf(std::move(receiver));
      arguments(parts, "]");
      receiver = make(RubyForm::Method, "[]", std::move(parts), start);
      continue;
    }
    skipLines();
    const bool safe = take("&.");
    if (!safe && (isAt("..") || !take("."))) {
      at_ = end;
      break;
    }
    skipLines();
    const std::string name = methodName();
    std::vector<RubySyntax> parts = partsOf(std::move(receiver));
    callTail(parts, true);
    receiver = make(RubyForm::Method, name, std::move(parts), start);
    receiver.value = Data::boolean(safe);
  }
  return receiver;
}

RubySyntax RubyParser::regexp(char close) {
  RubySyntax pattern = quoted(close, Quoting::Regexp);
  while (isLetter(peek())) pattern.name += code_[at_++];
  return pattern;
}

RubySyntax RubyParser::percentLiteral() {
  const std::size_t start = at_++;
  const char kind = isLetter(peek()) ? code_[at_++] : 'Q';
  const char open = peek();
  if (open == '\0') return fail("a value is missing");
  ++at_;
  const std::size_t bracket = std::string_view("([{<").find(open);
  const char close = bracket == std::string_view::npos ? open : ")]}>"[bracket];
  if (kind == 'r') return regexp(close);
  RubySyntax text = quoted(close, kind == 'Q' || kind == 'W' ? Quoting::Double : Quoting::Single);
  return toLower(kind) == 'q' ? std::move(text)
                              : make(RubyForm::Method, "split", partsOf(std::move(text)), start);
}

RubySyntax RubyParser::heredoc() {
  const std::size_t start = at_;
  at_ += 2;
  const bool dedents = take("~");
  take("-");
  const bool raw = take("'");
  take("\"");
  const std::string_view word = wordAhead();
  at_ += word.size();
  if (peek() == '\'' || peek() == '"') ++at_;
  const std::size_t after = at_;
  const std::size_t opening = code_.find('\n', at_);
  for (std::size_t line = opening; line < code_.size() && !word.empty();) {
    const std::size_t end = std::min(code_.find('\n', line + 1), code_.size());
    if (trim(code_.substr(line, end - line)) == word) {
      at_ = raw ? line + 1 : opening + 1;
      RubySyntax text = raw ? textFrom(opening + 1) : quoted('\0', Quoting::Double, line + 1);
      heredocBody_ = {opening + 1, end + 1};
      at_ = after;
      return dedents ? make(RubyForm::Method, "strip_heredoc", partsOf(std::move(text)), start)
                     : std::move(text);
    }
    line = end;
  }
  return fail("this heredoc has no end");
}

RubySyntax RubyParser::named() {
  const std::size_t start = at_;
  const std::string_view word = wordAhead();
  if (std::optional<RubySyntax> form = keywordForm(word)) return std::move(*form);
  if (isWordOf(word, "end else elsif when then do and or")) fail("a value is missing");
  std::string name = methodName();
  if (name == "nil") return constant(Data::null(), start);
  if (name == "true" || name == "false") return constant(Data::boolean(name == "true"), start);
  if (name == "defined?") {
    const NestingLevel level(*this);
    return node(RubyForm::Defined, start, peek() == '(' ? primary() : expression());
  }
  while (isAt("::") && take("::")) name += "::" + methodName();
  std::vector<RubySyntax> parts;
  const bool isConstant = name.empty() || toLower(name[0]) != name[0];
  const bool isCall = (!isConstant || peek() == '(') && callTail(parts, false);
  return make(isCall ? RubyForm::Call : RubyForm::Variable, name, std::move(parts), start);
}

RubySyntax RubyParser::primary() {
  skipBlanks();
  const std::size_t start = at_;
  const char c = peek();
  if (isDigit(c)) return number();
  if (take("::") || isWordCharacter(c)) return named();
  if (c == '%') return percentLiteral();
  if (isAt("<<")) return heredoc();
  if (!hasText("@$:\"'/([{", cat(c))) return fail("a value is missing");
  ++at_;
  if (c == '"' || c == '\'') return quoted(c, c == '"' ? Quoting::Double : Quoting::Single);
  if (c == '/') return regexp('/');
  // A symbol is taken for its name.
  if (c == ':' && (peek() == '"' || peek() == '\'')) return primary();
  if (c == ':' || c == '@' || c == '$') {
    if (c == ':' && (peek() == '+' || peek() == '*')) ++at_;
    while (isWordCharacter(peek())) ++at_;
    return c == ':' ? textFrom(start + 1)
                    : make(RubyForm::Variable, code_.substr(start, at_ - start), {}, start);
  }
  if (c == '(') {
    RubySyntax inner = statements();
    expect(")");
    return inner.parts.size() == 1 ? std::move(inner.parts[0]) : std::move(inner);
  }
  std::vector<RubySyntax> parts;
  arguments(parts, c == '[' ? "]" : "}");
  if (c == '[') return make(RubyForm::List, "", std::move(parts), start);
  if (parts.size() > 1 || (parts.size() == 1 && parts[0].form != RubyForm::Hash)) fail("'=>' is missing");
  return parts.empty() ? node(RubyForm::Hash, start) : std::move(parts[0]);
}

}  // namespace condor_policy::repository::erb
