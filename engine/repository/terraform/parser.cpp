#include "engine/repository/terraform/parser.h"

#include <algorithm>
#include <utility>

#include "engine/repository/common/output.h"
#include "engine/repository/common/values.h"
#include "engine/source/text.h"

namespace condor_policy::repository::terraform {
namespace {

// From the loosest to the tightest.
const std::vector<std::vector<std::string_view>> kHclOperators = {
    {"||"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}};

HclNode parentOf(HclForm kind, std::string name, HclNode first) {
  HclNode parent{kind, std::move(name)};
  parent.operands.push_back(std::move(first));
  return parent;
}

}  // namespace

void HclParser::fail(std::string message) {
  if (depth_ > kMaxNesting) message = cat("this is nested past the limit of ", kMaxNesting, " levels");
  if (!error_) error_ = Diagnostic{std::move(message), source_.spanOf({at_, at_})};
  at_ = text_.size();
}

void HclParser::skip() {
  while (at_ < text_.size()) {
    const std::string_view rest = text_.substr(at_);
    if (rest.starts_with('#') || rest.starts_with("//")) {
      at_ += std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with("/*")) {
      at_ += std::min(rest.find("*/", 2), rest.size() - 2) + 2;
    } else if (isSpace(rest.front()) && (skipsNewlines_ || rest.front() != '\n')) {
      ++at_;
    } else {
      return;
    }
  }
}

bool HclParser::sees(std::string_view sign) {
  skip();
  return text_.substr(at_).starts_with(sign);
}

bool HclParser::accept(std::string_view sign) {
  if (!sees(sign)) return false;
  at_ += sign.size();
  return true;
}

void HclParser::expect(std::string_view sign) {
  if (!accept(sign)) fail(cat("'", sign, "' is missing here"));
}

std::string HclParser::word() {
  skip();
  const std::size_t begin = at_;
  while (at_ < text_.size() && (isWordCharacter(text_[at_]) || (at_ > begin && text_[at_] == '-'))) ++at_;
  if (at_ == begin) fail("a name or a value is missing here");
  return error_ ? std::string() : std::string(text_.substr(begin, at_ - begin));
}

bool HclParser::acceptWord(std::string_view wanted) {
  return sees(wanted) && at_ + wanted.size() < text_.size() && !isWordCharacter(text_[at_ + wanted.size()]) &&
         accept(wanted);
}

void HclParser::readBody(HclBlock& block) {
  if (++depth_ > kMaxNesting) fail({});
  while (true) {
    while (accept("\n")) {
    }
    if (at_ == text_.size() || sees("}")) break;
    const std::size_t begin = at_;
    HclBlock inner{{word()}};
    inner.span = source_.spanOf({begin, at_});
    if (accept("=")) {
      block.attributes.push_back({inner.labels.front(), inner.span, expression()});
      continue;
    }
    while (!error_ && !accept("{")) {
      const bool isQuoted = accept("\"");
      inner.labels.push_back(word());
      if (isQuoted) expect("\"");
    }
    readBody(inner);
    expect("}");
    block.blocks.push_back(std::move(inner));
  }
  --depth_;
}

HclNode HclParser::enclosed() {
  const bool before = std::exchange(skipsNewlines_, true);
  HclNode value = expression();
  skip();
  skipsNewlines_ = before;
  return value;
}

HclNode HclParser::expression() {
  // Each operator and index counts too, as it makes the tree deeper.
  const int depth = depth_;
  if (++depth_ > kMaxNesting) fail({});
  HclNode value = error_ ? HclNode() : binary(0);
  if (accept("?")) {
    value = parentOf(HclForm::Conditional, {}, std::move(value));
    value.operands.push_back(expression());
    expect(":");
    value.operands.push_back(expression());
  }
  depth_ = depth;
  return value;
}

HclNode HclParser::binary(std::size_t level) {
  if (level == kHclOperators.size()) return operand();
  HclNode left = binary(level + 1);
  for (const std::vector<std::string_view>& signs = kHclOperators[level];;) {
    const auto* const sign = firstThat(signs, [this](std::string_view each) { return accept(each); });
    if (sign == nullptr) return left;
    if (++depth_ > kMaxNesting) fail({});
    left = parentOf(HclForm::Call, std::string(*sign), std::move(left));
    left.operands.push_back(binary(level + 1));
  }
}

HclNode HclParser::operand() {
  const int depth = depth_;
  if (sees("!") || sees("-")) {
    const std::string sign(1, text_[at_++]);
    if (++depth_ > kMaxNesting) fail({});
    return parentOf(HclForm::Call, sign, operand());
  }
  HclNode value = primary();
  while (sees("[") || (sees(".") && !sees("..."))) {
    if (++depth_ > kMaxNesting) fail({});
    value = parentOf(HclForm::Index, {}, std::move(value));
    // After a splat, the key stays Unknown.
    HclNode key;
    if (accept(".")) {
      if (!accept("*")) key.value = Data::text(word());
    } else if (accept("[")) {
      if (!accept("*")) key = enclosed();
      expect("]");
    }
    value.operands.push_back(std::move(key));
  }
  depth_ = depth;
  return value;
}

HclNode HclParser::primary() {
  if (accept("\"")) return readTemplate("\"");
  if (accept("<<")) return heredoc();
  if (accept("[")) return collection(false);
  if (accept("{")) return collection(true);
  if (accept("(")) {
    HclNode inner = enclosed();
    expect(")");
    // As an object's key, a bare name would be text.
    return parentOf(HclForm::Call, "sensitive", std::move(inner));
  }
  if (at_ < text_.size() && isDigit(text_[at_])) {
    const std::size_t begin =
        std::exchange(at_, std::min(text_.find_first_not_of("0123456789.e", at_), text_.size()));
    return {.value = parsedNumber(text_.substr(begin, at_ - begin))};
  }
  HclNode name{HclForm::Name, word()};
  while (accept("::")) name.name += "::" + word();
  if (name.name == "true" || name.name == "false") return {.value = Data::boolean(name.name == "true")};
  if (name.name == "null") return {.value = Data::null()};
  if (!accept("(")) return name;
  name.kind = HclForm::Call;
  const bool before = std::exchange(skipsNewlines_, true);
  while (!error_ && !accept(")")) {
    name.operands.push_back(expression());
    if (accept("...")) name.name = "...";
    if (!sees(")")) expect(",");
  }
  skipsNewlines_ = before;
  return name;
}

void HclParser::readLoopHead(HclNode& loop) {
  loop.name = word();
  if (accept(",")) loop.keyName = std::exchange(loop.name, word());
  expect("in");
  loop.operands.push_back(expression());
}

HclNode HclParser::collection(bool isObject) {
  const std::string_view close = isObject ? "}" : "]";
  const bool before = std::exchange(skipsNewlines_, true);
  HclNode all{isObject ? HclForm::Object : HclForm::List};
  if (acceptWord("for")) {
    all.kind = HclForm::Collect;
    readLoopHead(all);
    expect(":");
    HclNode key = isObject ? expression() : HclNode();
    if (isObject) expect("=>");
    HclNode value = expression();
    if (accept("...")) all.kind = HclForm::Literal;
    all.operands.push_back(acceptWord("if") ? expression() : HclNode{.value = Data::boolean(true)});
    all.operands.push_back(std::move(value));
    if (isObject) all.operands.push_back(std::move(key));
  }
  while (!error_ && !accept(close)) {
    const std::size_t begin = at_;
    skipsNewlines_ = !isObject;
    HclNode& item = all.operands.emplace_back(expression());
    if (isObject) {
      if (item.kind == HclForm::Name) item = {.value = Data::text(item.name)};
      item.span = source_.slice({begin, at_}).trimmed().span();
      if (!accept("=")) expect(":");
      all.operands.push_back(expression());
    }
    skipsNewlines_ = true;
    accept(",");
  }
  skipsNewlines_ = before;
  return all;
}

HclNode HclParser::heredoc() {
  const bool dedents = accept("-");
  const std::string end = word();
  at_ = std::min(text_.find('\n', at_), text_.size() - 1) + 1;
  return error_ ? HclNode() : readTemplate(end, dedents);
}

Result<HclBlock> HclParser::readFile() {
  HclBlock file;
  readBody(file);
  if (at_ < text_.size()) fail("this belongs to no block");
  if (error_) return *error_;
  return file;
}

}  // namespace condor_policy::repository::terraform
