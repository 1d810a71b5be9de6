#include "engine/repository/erb/ruby_parser.h"
#include "engine/source/text.h"

namespace condor_policy::repository::erb {

Result<RubySyntax> parseRuby(const Script& script) { return RubyParser(script).parse(); }

Result<RubySyntax> RubyParser::parse() {
  RubySyntax all = statements();
  if (at_ < code_.size()) fail("this closes no block");
  if (failure_) return *failure_;
  return all;
}

void RubyParser::skipBlanks() {
  while (true) {
    if (at_ + 1 == heredocBody_.begin) at_ = heredocBody_.end - 1;
    if (peek() == '#') {
      at_ = std::min(code_.find('\n', at_), code_.size());
    } else if (isAt("\\\n") || isAt("\\\r\n")) {
      at_ = code_.find('\n', at_) + 1;
    } else if (isSpace(peek()) && peek() != '\n') {
      ++at_;
    } else {
      return;
    }
  }
}

bool RubyParser::atStatementEnd() {
  return isWordOf(wordAhead(), "end else elsif when rescue ensure") ||
         std::string_view("\0\n;})\1\2\3", 8).find(peek()) != std::string_view::npos;
}

RubySyntax RubyParser::statements() {
  const NestingLevel level(*this);
  const bool leftDo = std::exchange(leavesDo_, false);
  const std::size_t start = at_;
  std::vector<RubySyntax> all;
  while (true) {
    while (take("\n") || take(";") || take(cat(Script::kTagEnd))) {
    }
    if (peek() == Script::kLiteral) {
      all.push_back(literal());
    } else if (peek() == Script::kPrint) {
      all.push_back(printTag());
    } else if (atStatementEnd()) {
      break;
    } else {
      all.push_back(statement());
    }
  }
  leavesDo_ = leftDo;
  return make(RubyForm::Sequence, "", std::move(all), start);
}

RubySyntax RubyParser::printTag() {
  const std::size_t start = at_++;
  std::vector<RubySyntax> all;
  for (skipLines(); !atStatementEnd(); skipLines()) {
    all.push_back(withModifiers());
    if (!atStatementEnd()) fail("this is not Ruby that can be read");
    take(";");
  }
  expect(cat(Script::kTagEnd));
  RubySyntax value = make(RubyForm::Sequence, "", std::move(all), start);
  if (mayRecover()) value = unread(start + 1, true);
  return node(RubyForm::Print, start, std::move(value));
}

RubySyntax RubyParser::statement() {
  const std::size_t start = at_;
  const bool opensBlock = isWordOf(wordAhead(), "if unless case while until for begin def module class");
  RubySyntax read = withModifiers();
  if (!atStatementEnd()) fail("this is not Ruby that can be read");
  // A block that lacks its end is the template's own fault.
  if (opensBlock || at_ >= code_.size() || !mayRecover()) return read;
  return unread(start, false);
}

RubySyntax RubyParser::unread(std::size_t start, bool wholeTag) {
  failure_.reset();
  std::vector<RubySyntax> parts;
  int brackets = 0;
  for (at_ = start; peek() != '\0' && peek() != Script::kTagEnd;) {
    const std::size_t here = at_;
    if (peek() == '\n' && !wholeTag && brackets <= 0) break;
    if (peek() == '@' || isWordCharacter(peek())) {
      for (++at_; isWordCharacter(peek());) ++at_;
      parts.push_back(make(RubyForm::Variable, code_.substr(here, at_ - here), {}, here));
    } else {
      brackets += (peek() == '(' || peek() == '[' ? 1 : 0) - (peek() == ')' || peek() == ']' ? 1 : 0);
      ++at_;
    }
  }
  std::string_view head = trim(code_.substr(start, at_ - start));
  if (head.ends_with('|') && head.size() > 1) head = trim(head.substr(0, head.rfind('|', head.size() - 2)));
  if (!wholeTag && (head.ends_with(" do") || head.ends_with('{'))) {
    at_ = static_cast<std::size_t>(head.data() - code_.data()) + head.size() - (head.back() == '{' ? 1 : 2);
    parts.push_back(block(start));
  }
  return make(RubyForm::Unread, "", std::move(parts), start);
}

RubySyntax RubyParser::withModifiers() {
  skipBlanks();
  const std::size_t start = at_;
  RubySyntax body = multipleAssignment();
  for (std::string_view word; isWordOf(word = wordAhead(), "if unless while until rescue");) {
    at_ += word.size();
    skipLines();
    RubySyntax test = logical();
    if (word == "rescue") continue;  // What would raise is unknown anyway.
    if (word == "unless" || word == "until") test = node(RubyForm::Not, start, std::move(test));
    const bool loops = word == "while" || word == "until";
    body = node(loops ? RubyForm::While : RubyForm::Arm, start, std::move(test), std::move(body));
    if (!loops) body = node(RubyForm::If, start, std::move(body));
  }
  return body;
}

RubySyntax RubyParser::multipleAssignment() {
  const std::size_t start = at_;
  RubySyntax first = logical();
  if (first.form != RubyForm::Variable || !take(",")) return first;
  std::vector<RubySyntax> targets = partsOf(std::move(first));
  do {
    targets.push_back(primary());
  } while (take(","));
  expect("=");
  std::vector<RubySyntax> values;
  arguments(values, "");
  RubySyntax value =
      values.size() == 1 ? std::move(values[0]) : make(RubyForm::List, "", std::move(values), start);
  return node(RubyForm::Assign, start, make(RubyForm::List, "", std::move(targets), start), std::move(value));
}

RubySyntax RubyParser::condition() {
  if (failure_) return {};
  skipLines();
  const std::size_t start = at_;
  RubySyntax test = logical();
  if (!take("then") && !sees("do") && !atStatementEnd()) fail("this is not Ruby that can be read");
  return mayRecover() ? unread(start, false) : std::move(test);
}

void RubyParser::expectEnd(std::size_t start) {
  if (!failure_ && !take("end")) failure_ = Diagnostic{"this block has no 'end'", tagAt(start)};
}

RubySyntax RubyParser::caseStatement(std::size_t start) {
  std::vector<RubySyntax> parts =
      partsOf(atStatementEnd() ? constant(Data::boolean(true), start) : condition());
  const bool hasSubject = parts[0].form != RubyForm::Value || !parts[0].value.asBoolean();
  statements();
  while (take("when")) {
    const std::size_t tag = at_;
    std::vector<RubySyntax> labels;
    arguments(labels, "");
    if (!take("then") && !take(":") && !atStatementEnd()) fail("this is not Ruby that can be read");
    if (mayRecover()) labels = partsOf(unread(tag, false));
    for (RubySyntax& label : labels) {
      for (int twice = 0; twice < 2 && !hasSubject; ++twice)
        label = node(RubyForm::Not, tag, std::move(label));
    }
    RubySyntax list = make(RubyForm::List, "", std::move(labels), tag);
    parts.push_back(node(RubyForm::Arm, tag, std::move(list), statements()));
  }
  if (const std::size_t tag = at_; take("else")) parts.push_back(node(RubyForm::Arm, tag, statements()));
  expectEnd(start);
  return make(RubyForm::Case, "", std::move(parts), start);
}

RubySyntax RubyParser::bodyToEnd(std::size_t start) {
  RubySyntax body = statements();
  while (take("rescue") || take("ensure")) {
    unread(at_, false);
    statements();
  }
  expectEnd(start);
  return body;
}

RubySyntax RubyParser::loop(std::string_view word, std::size_t start) {
  RubySyntax names = word == "for" ? parameters("in") : RubySyntax();
  const bool leftDo = std::exchange(leavesDo_, true);
  RubySyntax head = condition();
  leavesDo_ = leftDo;
  take("do");
  RubySyntax body = bodyToEnd(start);
  if (word == "for") {
    // Unlike a block, it leaves its variables behind.
    RubySyntax each = make(RubyForm::Block, "for", partsOf(std::move(names), std::move(body)), start);
    return make(RubyForm::Method, "each", partsOf(std::move(head), std::move(each)), start);
  }
  if (word == "until") head = node(RubyForm::Not, start, std::move(head));
  return node(RubyForm::While, start, std::move(head), std::move(body));
}

RubySyntax RubyParser::parameters(std::string_view close) {
  const NestingLevel level(*this);
  const std::size_t start = at_;
  std::vector<RubySyntax> all;
  while (!sees(close) && !failure_) {
    if (take("(")) {
      all.push_back(parameters(")"));
    } else {
      const bool rest = take("*");
      const std::string_view name = wordAhead();
      if (name.empty()) fail("a parameter's name is missing");
      at_ += name.size();
      std::vector<RubySyntax> parts = partsOf(RubySyntax());
      if (take("=")) parts.push_back(operand());
      all.push_back(make(rest ? RubyForm::Splat : RubyForm::Parameter, name, std::move(parts), start));
    }
    if (!take(",")) break;
  }
  if (close != "\n") expect(close);
  return make(RubyForm::List, "", std::move(all), start);
}

RubySyntax RubyParser::block(std::size_t start) {
  const bool braces = take("{");
  if (!braces) expect("do");
  skipLines();
  RubySyntax names = take("|") ? parameters("|") : node(RubyForm::List, start);
  RubySyntax body = braces ? statements() : bodyToEnd(start);
  if (braces) expect("}");
  return node(RubyForm::Block, start, std::move(names), std::move(body));
}

RubySyntax RubyParser::definition(std::size_t start) {
  take("self.");
  RubySyntax name = node(RubyForm::List, start, constant(Data::text(methodName()), start));
  RubySyntax names = atStatementEnd() ? node(RubyForm::List, start) : parameters(take("(") ? ")" : "\n");
  RubySyntax body = node(RubyForm::Block, start, std::move(names), bodyToEnd(start));
  return make(RubyForm::Definition, "def", partsOf(std::move(name), std::move(body)), start);
}

std::optional<RubySyntax> RubyParser::keywordForm(std::string_view word) {
  const std::size_t start = at_;
  if (!isWordOf(word, "if unless case while until for begin def module class next break return")) return {};
  at_ += word.size();
  if (word == "if" || word == "unless") {
    std::vector<RubySyntax> arms = ifArms(word == "unless");
    expectEnd(start);
    return make(RubyForm::If, "", std::move(arms), start);
  }
  if (word == "case") return caseStatement(start);
  if (word == "def") return definition(start);
  if (isWordOf(word, "while until for")) return loop(word, start);
  if (word == "module" || word == "class") unread(at_, false);
  if (isWordOf(word, "begin module class")) return bodyToEnd(start);
  const bool bare = atStatementEnd() || isWordOf(wordAhead(), "if unless");
  return make(RubyForm::Jump, word, bare ? partsOf() : partsOf(expression()), start);
}

}  // namespace condor_policy::repository::erb
