#include <array>

#include "engine/repository/erb/values.h"
#include "engine/repository/puppet/parser.h"
#include "engine/source/text.h"

namespace condor_policy::repository::puppet {

std::string ManifestParser::escaped(char c) const {
  const char letter = c == '\n' ? 'L' : c;
  if (heredocEscapes_ && (heredocEscapes_->empty() || (c != '\\' && !hasText(*heredocEscapes_, cat(letter)))))
    return cat('\\', c);
  const std::size_t known = std::string_view("ntrs\\\"'$").find(c);
  if (known != std::string_view::npos) return cat("\n\t\r \\\"'$"[known]);
  if (c == 'u') return std::string(config::kHoleText);
  return c == '\n' ? "" : cat('\\', c);
}

std::string_view ManifestParser::qualifiedName(bool withHyphens) {
  const std::size_t start = at_;
  while (true) {
    if (isAt("::") && isWordCharacter(peek(2))) at_ += 2;
    const bool hyphen = withHyphens && at_ > start && peek() == '-' && isWordCharacter(peek(1));
    if (!isWordCharacter(peek()) && !hyphen) return code_.substr(start, at_ - start);
    ++at_;
  }
}

RubySyntax ManifestParser::variable() {
  const std::size_t start = at_;
  if (peek() == '$') ++at_;
  const std::string_view name = qualifiedName(false);
  return make(RubyForm::Variable, name, {}, start);
}

std::optional<RubySyntax> ManifestParser::interpolation() {
  if (peek() != '$' || !interpolates_) return std::nullopt;
  if (isWordCharacter(peek(1)) || (isAt("$::") && isWordCharacter(peek(3)))) return variable();
  if (peek(1) != '{') return std::nullopt;
  const NestingLevel level(*this);
  const std::optional<std::string> escapes = std::exchange(heredocEscapes_, std::nullopt);
  at_ += 2;
  skipBlanks();
  const std::size_t start = at_;
  // A bare name at the start is a variable's.
  const bool isName = !qualifiedName(false).empty() && (sees("}") || sees("[") || sees(".") || sees("?"));
  at_ = start;
  RubySyntax value = isName ? postfix(variable(), start) : expression();
  expect("}");
  heredocEscapes_ = escapes;
  return value;
}

RubySyntax ManifestParser::expression() {
  // Those of strength -1 are not operators, and only hide the one that they start with.
  static constexpr std::array<Infix, 21> kOperators = {
      {{"->", -1}, {"<-", -1}, {"<~", -1}, {"+=", -1}, {"or", 1}, {"and", 2}, {"<<", 5},
       {">>", 5},  {"<=", 3},  {">=", 3},  {"<", 3},   {">", 3},  {"==", 4},  {"!=", 4},
       {"+", 6},   {"-", 6},   {"*", 7},   {"/", 7},   {"%", 7},  {"=~", 8},  {"in", 9}}};
  skipBlanks();
  const std::size_t start = at_;
  RubySyntax left = operation(kOperators);
  const bool adds = take("+=");
  if (!adds && (isAt("=>") || !take("="))) return left;
  const NestingLevel level(*this);
  return make(RubyForm::Assign, adds ? "+" : "", partsOf(std::move(left), expression()), start);
}

RubySyntax ManifestParser::operand() {
  const NestingLevel level(*this);
  skipBlanks();
  const std::size_t start = at_;
  if (take("!")) return node(RubyForm::Not, start, operand());
  if (take("*")) return node(RubyForm::Splat, start, operand());
  if (take("-"))
    return make(RubyForm::Operator, "-", partsOf(constant(Data::integer(0), start), operand()), start);
  return postfix(primary(), start);
}

void ManifestParser::listUpTo(std::string_view close, std::vector<RubySyntax>& parts) {
  const bool wasInCondition = std::exchange(inCondition_, false);
  while (!failure_ && !sees(close)) {
    const std::size_t start = at_;
    parts.push_back(expression());
    if (close == "}") {
      expect("=>");
      parts.push_back(expression());
    } else if (take("=>")) {
      parts.back() = node(RubyForm::Hash, start, std::move(parts.back()), expression());
    }
    if (!take(",")) break;
  }
  expect(close);
  inCondition_ = wasInCondition;
}

RubySyntax ManifestParser::call(std::string_view name, std::vector<RubySyntax> parts, std::size_t start) {
  if (take("(")) listUpTo(")", parts);
  // The bar that closes a list of parameters has no parameter after it.
  const std::size_t end = at_;
  if (take("|") && (sees("$") || sees("*") || sees("|") || (isLetter(peek()) && toUpper(peek()) == peek()))) {
    RubySyntax names = parameters("|");
    if (take(">>")) condition();
    parts.push_back(node(RubyForm::Block, end, std::move(names), braced()));
  } else {
    at_ = end;
  }
  return make(RubyForm::Call, name.starts_with("::") ? name.substr(2) : name, std::move(parts), start);
}

RubySyntax ManifestParser::selector(RubySyntax subject, std::size_t start) {
  std::vector<RubySyntax> pairs;
  expect("{");
  listUpTo("}", pairs);
  std::vector<RubySyntax> parts = partsOf(std::move(subject));
  std::optional<RubySyntax> otherwise;
  for (std::size_t i = 0; i + 1 < pairs.size(); i += 2) {
    if (isDefault(pairs[i])) {
      otherwise = node(RubyForm::Arm, start, std::move(pairs[i + 1]));
    } else {
      RubySyntax labels = node(RubyForm::List, start, std::move(pairs[i]));
      parts.push_back(node(RubyForm::Arm, start, std::move(labels), std::move(pairs[i + 1])));
    }
  }
  if (otherwise) parts.push_back(std::move(*otherwise));
  return make(RubyForm::Case, "selector", std::move(parts), start);
}

RubySyntax ManifestParser::postfix(RubySyntax subject, std::size_t start) {
  while (true) {
    skipBlanks();
    const bool isType =
        subject.form == RubyForm::Value && erb::fieldsOf(subject.value, erb::Special::Type) != nullptr;
    if (peek() == '[' && (isType || (!followsSpace() && code_[at_ - 1] != erb::Script::kTagEnd))) {
      ++at_;
      std::vector<RubySyntax> parts = partsOf(std::move(subject));
      listUpTo("]", parts);
      subject = make(RubyForm::Method, "[]", std::move(parts), start);
      if (!isType || inCondition_ || !take("{")) continue;
      subject = make(RubyForm::Resource, "override", partsOf(std::move(subject), attributes()), start);
      expect("}");
    } else if (take(".")) {
      skipBlanks();
      const std::string_view name = qualifiedName(false);
      subject = call(name, partsOf(std::move(subject)), start);
    } else if (take("?")) {
      subject = selector(std::move(subject), start);
    } else if (take("!~")) {
      subject = make(RubyForm::Operator, "!~", partsOf(std::move(subject), operand()), start);
    } else {
      return subject;
    }
  }
}

RubySyntax ManifestParser::heredoc() {
  const std::size_t start = at_;
  const std::size_t close = code_.find(')', at_);
  const bool followsAnother = heredocLines_.begin > at_;
  const std::size_t opening = followsAnother ? heredocLines_.end - 1 : code_.find('\n', close);
  const std::string_view head = code_.substr(at_ + 2, close - at_ - 2);
  std::string_view word = trim(head.substr(0, head.find_first_of(":/")));
  const bool interpolates = word.size() > 1 && word.starts_with('"');
  if (interpolates) word = word.substr(1, word.size() - 2);
  for (std::size_t line = opening; line < code_.size() && close != std::string_view::npos;) {
    const std::size_t end = std::min(code_.find('\n', line + 1), code_.size());
    const std::string_view last = code_.substr(line + 1, end - line - 1);
    const std::size_t wordAt = std::min(last.find_first_not_of(" \t|-"), last.size());
    if (trim(last.substr(wordAt)) != word) {
      line = end;
      continue;
    }
    const std::size_t margin = last.find('|') < wordAt ? last.find('|') : 0;
    const std::size_t slash = head.find('/');
    heredocEscapes_ = slash == std::string_view::npos ? ""
                      : slash + 1 == head.size()      ? "nrtsu$L"
                                                      : head.substr(slash + 1);
    interpolates_ = interpolates;
    std::vector<RubySyntax> lines;
    for (at_ = opening + 1; at_ <= line && !failure_;) {
      for (std::size_t i = 0; i < margin && (peek() == ' ' || peek() == '\t'); ++i) ++at_;
      lines.push_back(quoted('\0', Quoting::Double, std::min(code_.find('\n', at_), line) + 1));
    }
    heredocEscapes_.reset();
    interpolates_ = true;
    heredocLines_ = {followsAnother ? heredocLines_.begin : opening + 1, end + 1};
    at_ = close + 1;
    RubySyntax text = make(RubyForm::String, "", std::move(lines), start);
    return last.find('-') < wordAt ? make(RubyForm::Call, "chomp", partsOf(std::move(text)), start)
                                   : std::move(text);
  }
  return fail("this heredoc has no end");
}

RubySyntax ManifestParser::named() {
  const std::size_t start = at_;
  std::string_view name = qualifiedName(true);
  RubySyntax word = textFrom(start);
  if (name.starts_with("::")) name.remove_prefix(2);
  if (name.empty()) return fail("a value is missing");
  if (name == "if" || name == "unless") return make(RubyForm::If, "", ifArms(name == "unless"), start);
  if (name == "case") return caseStatement(start);
  if (name == "true" || name == "false") return constant(Data::boolean(name == "true"), start);
  if (name == "undef") return constant(Data::null(), start);
  if (name == "default") return {.name = "default", .value = erb::special(erb::Special::Default, {})};
  if (isWordOf(name, "next break return") && take("(")) {
    std::vector<RubySyntax> value;
    listUpTo(")", value);
    return make(RubyForm::Jump, name, std::move(value), start);
  }
  if (sees("(")) return call(name, {}, start);
  if (toLower(name[0]) == name[0])
    return !inCondition_ && sees("{") ? resource(name, start) : std::move(word);
  const bool collects = sees("<|") || sees("<<|");
  if (collects) {
    at_ = std::min(code_.find("|>", at_), code_.size());
    expect("|>");
    if (peek() == '>') ++at_;
  }
  if (inCondition_ || !take("{"))
    return constant(erb::special(erb::Special::Type, {Data::text(name)}), start);
  RubySyntax defaults = make(RubyForm::Resource, toLower(name), partsOf(attributes()), start);
  expect("}");
  return collects ? RubySyntax() : std::move(defaults);
}

RubySyntax ManifestParser::primary() {
  skipBlanks();
  const std::size_t start = at_;
  const char c = peek();
  if (isDigit(c)) return number();
  if (c == '$') return variable();
  if (isAt("@(")) return heredoc();
  if (take("@")) {
    // An exported resource is for other machines. A virtual one counts only if something asks for it.
    const bool exported = take("@");
    RubySyntax arm = node(RubyForm::Arm, start, RubySyntax(), named());
    return exported ? RubySyntax() : node(RubyForm::If, start, std::move(arm));
  }
  if (!hasText("\"'/([{", cat(c))) return named();
  ++at_;
  if (c == '"' || c == '\'') return quoted(c, c == '"' ? Quoting::Double : Quoting::Single);
  if (c == '/') {
    const bool interpolated = std::exchange(interpolates_, false);
    RubySyntax pattern = quoted(c, Quoting::Regexp);
    interpolates_ = interpolated;
    return pattern;
  }
  std::vector<RubySyntax> parts;
  listUpTo(c == '(' ? ")" : c == '[' ? "]" : "}", parts);
  if (c == '(') return parts.size() == 1 ? std::move(parts[0]) : RubySyntax();
  return make(c == '[' ? RubyForm::List : RubyForm::Hash, "", std::move(parts), start);
}

}  // namespace condor_policy::repository::puppet
