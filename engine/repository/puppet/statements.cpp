#include <algorithm>

#include "engine/repository/puppet/parser.h"
#include "engine/source/text.h"

namespace condor_policy::repository::puppet {

Result<RubySyntax> parseManifest(const TracedText& source) {
  const erb::Script script = {source};
  return ManifestParser(script).parse(false);
}

Result<RubySyntax> parseEpp(const TracedText& source) {
  const Result<erb::Script> script = erb::scriptOfTemplate(source, erb::Trim::Epp);
  if (!script) return script.error();
  return ManifestParser(*script).parse(true);
}

Result<RubySyntax> ManifestParser::parse(bool isTemplate) {
  RubySyntax names = isTemplate && take("|") ? parameters("|") : node(RubyForm::List, 0);
  RubySyntax all = statements();
  if (at_ < code_.size()) fail("this closes no block");
  if (isTemplate) all = node(RubyForm::Block, 0, std::move(names), std::move(all));
  if (failure_) return *failure_;
  return all;
}

void ManifestParser::skipBlanks() {
  while (true) {
    if (at_ + 1 == heredocLines_.begin) at_ = heredocLines_.end - 1;
    if (peek() == '#') {
      at_ = std::min(code_.find('\n', at_), code_.size());
    } else if (peek() == '/' && peek(1) == '*') {
      at_ = std::min(code_.find("*/", at_ + 2), code_.size() - 2) + 2;
    } else if (isSpace(peek()) || (peek() == erb::Script::kTagEnd && !inPrint_)) {
      ++at_;
    } else {
      return;
    }
  }
}

bool ManifestParser::recover(std::size_t start, std::string_view ends) {
  if (!mayRecover()) return false;
  const std::size_t end = std::min(code_.find_first_of(ends, start), code_.size());
  int depth = 0;
  for (const char c : code_.substr(start, end - start)) depth += c == '{' ? 1 : c == '}' ? -1 : 0;
  if (end == start || (depth != 0 && !inPrint_)) return false;
  failure_.reset();
  at_ = end;
  return true;
}

RubySyntax ManifestParser::statements() {
  const NestingLevel level(*this);
  const bool wasInCondition = std::exchange(inCondition_, false);
  const std::size_t start = at_;
  std::vector<RubySyntax> all;
  while (true) {
    // The order of resources has no bearing on what the files hold.
    while (take(";") || take(",") || take("->") || take("~>") || take("<-") || take("<~")) {
    }
    if (peek() == '\0' || peek() == '}') break;
    if (peek() == erb::Script::kLiteral) {
      all.push_back(literal());
    } else {
      all.push_back(peek() == erb::Script::kPrint ? printTag() : statement());
    }
  }
  inCondition_ = wasInCondition;
  return make(RubyForm::Sequence, "", std::move(all), start);
}

RubySyntax ManifestParser::printTag() {
  const std::size_t start = at_++;
  inPrint_ = true;
  RubySyntax value = expression();
  expect(cat(erb::Script::kTagEnd));
  if (recover(start, cat(erb::Script::kTagEnd))) value = {};
  inPrint_ = false;
  return node(RubyForm::Print, start, std::move(value));
}

RubySyntax ManifestParser::statement() {
  const std::size_t start = at_;
  const std::string_view word = qualifiedName(true);
  const bool isBare = !sees("(") && !sees("{") && !sees(".");
  RubySyntax read;
  if (isBare && isWordOf(word, "class define node function plan")) {
    read = definition(word, start);
  } else if (isBare && word == "type") {
    qualifiedName(false);
    expect("=");
    expression();
  } else if (isBare &&
             isWordOf(word,
                      "include contain require realize tag import fail debug info notice warning err")) {
    std::vector<RubySyntax> arguments;
    do {
      arguments.push_back(expression());
    } while (take(","));
    read = make(RubyForm::Call, word, std::move(arguments), start);
  } else {
    at_ = start;
    read = expression();
  }
  if (!recover(start, "\n")) return read;
  at_ = start;
  std::vector<RubySyntax> assigned = peek() == '$' ? partsOf(variable()) : partsOf();
  at_ = std::min(code_.find('\n', start), code_.size());
  return make(RubyForm::Unread, "", std::move(assigned), start);
}

RubySyntax ManifestParser::braced() {
  expect("{");
  const std::size_t start = at_;
  RubySyntax body = statements();
  if (!failure_ && !take("}")) failure_ = Diagnostic{"this block has no closing brace", tagAt(start - 1)};
  return body;
}

RubySyntax ManifestParser::condition() {
  if (failure_) return {};
  const std::size_t start = at_;
  const bool wasInCondition = std::exchange(inCondition_, true);
  RubySyntax test = expression();
  inCondition_ = wasInCondition;
  if (!sees("{")) fail("'{' is missing");
  return recover(start, "{") ? RubySyntax() : std::move(test);
}

RubySyntax ManifestParser::caseStatement(std::size_t start) {
  std::vector<RubySyntax> parts = partsOf(condition());
  std::optional<RubySyntax> otherwise;
  expect("{");
  while (!failure_ && !take("}")) {
    if (take(cat(erb::Script::kLiteral))) continue;
    const std::size_t tag = at_;
    std::vector<RubySyntax> labels;
    listUpTo(":", labels);
    // `default` is tried last, wherever it stands.
    if (std::ranges::any_of(labels, isDefault)) {
      otherwise = node(RubyForm::Arm, tag, braced());
    } else {
      RubySyntax list = make(RubyForm::List, "", std::move(labels), tag);
      parts.push_back(node(RubyForm::Arm, tag, std::move(list), braced()));
    }
  }
  if (otherwise) parts.push_back(std::move(*otherwise));
  return make(RubyForm::Case, "", std::move(parts), start);
}

RubySyntax ManifestParser::parameters(std::string_view close) {
  const std::size_t start = at_;
  std::vector<RubySyntax> all;
  while (!failure_ && !sees(close)) {
    std::vector<RubySyntax> parts = partsOf(sees("$") || sees("*") ? RubySyntax() : operand());
    const bool rest = take("*");
    if (!sees("$")) fail("a parameter's name is missing");
    const RubySyntax name = variable();
    if (take("=")) parts.push_back(expression());
    all.push_back(make(rest ? RubyForm::Splat : RubyForm::Parameter, name.name, std::move(parts), start));
    all.back().span = name.span;
    if (!take(",")) break;
  }
  expect(close);
  return make(RubyForm::List, "", std::move(all), start);
}

RubySyntax ManifestParser::definition(std::string_view word, std::size_t start) {
  const auto name = [this] {
    if (sees("'") || sees("\"") || sees("/")) return primary();
    const std::size_t begin = at_;
    do {
      qualifiedName(true);
    } while (peek() == '.' && take("."));
    if (at_ == begin) fail("a name is missing");
    return textFrom(begin);
  };
  std::vector<RubySyntax> names;
  do {
    names.push_back(name());
  } while (take(",") && !sees("{") && !sees("inherits"));
  RubySyntax declared = take("(") ? parameters(")") : node(RubyForm::List, start);
  if (take(">>")) condition();
  std::optional<RubySyntax> parent;
  if (take("inherits")) parent = name();
  std::vector<RubySyntax> parts = partsOf(make(RubyForm::List, "", std::move(names), start));
  parts.push_back(node(RubyForm::Block, start, std::move(declared), braced()));
  if (parent) parts.push_back(std::move(*parent));
  return make(RubyForm::Definition, word, std::move(parts), start);
}

RubySyntax ManifestParser::attributes() {
  const std::size_t start = at_;
  std::vector<RubySyntax> pairs;
  while (!failure_ && !sees("}") && !sees(";")) {
    const std::size_t name = at_;
    if (!take("*")) qualifiedName(true);
    pairs.push_back(textFrom(name));
    const bool adds = take("+>");
    if (!adds) expect("=>");
    pairs.push_back(expression());
    if (adds) pairs.back() = {};
    if (!take(",")) break;
  }
  return make(RubyForm::Hash, "", std::move(pairs), start);
}

RubySyntax ManifestParser::resource(std::string_view type, std::size_t start) {
  std::vector<RubySyntax> bodies;
  expect("{");
  while (!failure_ && !sees("}")) {
    bodies.push_back(expression());
    expect(":");
    bodies.push_back(attributes());
    if (!take(";")) break;
  }
  expect("}");
  return make(RubyForm::Resource, type, std::move(bodies), start);
}

}  // namespace condor_policy::repository::puppet
