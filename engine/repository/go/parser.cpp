#include <algorithm>
#include <optional>
#include <utility>

#include "engine/repository/common/output.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/values.h"
#include "engine/repository/go/syntax.h"
#include "engine/source/text.h"

namespace condor_policy::repository::go {
namespace {

// Past the string that starts at `at`.
std::size_t endOfString(std::string_view text, std::size_t at) {
  const char quote = text[at];
  for (++at; at < text.size() && text[at] != quote && (quote == '`' || text[at] != '\n'); ++at) {
    if (quote != '`' && text[at] == '\\') ++at;
  }
  return std::min(at + 1, text.size());
}

// What stands between {{ and }}.
class ActionParser {
 public:
  explicit ActionParser(const TracedText& action) : action_(action), text_(action.str()) {}

  bool takeKeyword(std::string_view keyword) {
    skipSpace();
    const std::size_t before = at_;
    if (readName() == keyword) return true;
    at_ = before;
    return false;
  }

  TracedText readTemplateName() {
    skipSpace();
    return readOperand(0).constant.asText();
  }

  void readInto(GoNode& node) {
    const std::size_t before = at_;
    do {
      if (!take("$")) break;
      node.variables.push_back(cat('$', readName()));
    } while (take(","));
    node.declares = !node.variables.empty() && take(":=");
    if (!node.declares && (node.variables.empty() || !take("="))) {
      node.variables.clear();
      at_ = before;
    }
    node.value = readPipeline(0);
    if (failed_ || at_ < text_.size()) node.value = {};
  }

 private:
  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  void skipSpace() {
    while (isSpace(peek())) ++at_;
  }
  bool take(std::string_view symbol) {
    skipSpace();
    if (!text_.substr(at_).starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }
  std::string_view readName() {
    const std::size_t begin = at_;
    while (isWordCharacter(peek())) ++at_;
    return text_.substr(begin, at_ - begin);
  }

  GoTerm readPipeline(int depth) {
    GoTerm pipeline{.kind = GoForm::Pipeline};
    failed_ = failed_ || depth > kMaxNesting;
    do {
      GoTerm command{.kind = GoForm::Command};
      for (skipSpace(); !failed_ && at_ < text_.size() && peek() != '|' && peek() != ')'; skipSpace())
        command.parts.push_back(readOperand(depth));
      if (command.parts.empty()) command.parts.push_back({.constant = Data::null()});
      pipeline.parts.push_back(std::move(command));
    } while (!failed_ && take("|"));
    return pipeline;
  }

  GoTerm readOperand(int depth) {
    GoTerm term;
    if (peek() == '"' || peek() == '`') {
      term.constant = Data::text(readString());
    } else if (isDigit(peek()) || (peek() == '-' && isDigit(peek(1)))) {
      const std::size_t begin = at_++;
      while (isWordCharacter(peek()) || peek() == '.') ++at_;
      const std::string_view digits = text_.substr(begin, at_ - begin);
      const bool isOctal = digits.size() > 1 && digits[0] == '0' && parseInteger(digits);
      if (!isOctal) term.constant = parsedNumber(digits);
    } else if (take("(")) {
      term = readPipeline(depth + 1);
      failed_ = failed_ || !take(")");
    } else if (take("$")) {
      term = {.kind = GoForm::Variable, .name = cat('$', readName())};
    } else if (peek() == '.') {
      term = {.kind = GoForm::Variable, .name = "."};
      if (!isWordCharacter(peek(1))) ++at_;
    } else if (const std::string_view name = readName(); name == "true" || name == "false" || name == "nil") {
      term.constant = name == "nil" ? Data::null() : Data::boolean(name == "true");
    } else {
      term = {.kind = GoForm::Function, .name = std::string(name)};
      failed_ = failed_ || name.empty();
    }
    while (peek() == '.' && isWordCharacter(peek(1))) {
      ++at_;
      term.fields.emplace_back(readName());
    }
    return term;
  }

  TracedText readString() {
    const bool isRaw = peek() == '`';
    const std::size_t begin = at_ + 1;
    at_ = endOfString(text_, at_);
    const TracedText inner = action_.slice({begin, std::max(begin, at_ - 1)});
    return isRaw ? inner : withEscapes(inner);
  }

  const TracedText& action_;
  std::string_view text_;
  std::size_t at_ = 0;
  bool failed_ = false;
};

class GoParser {
 public:
  explicit GoParser(const TracedText& source) : source_(source), text_(source.str()) {}

  Result<GoNodes> read() {
    GoNodes nodes;
    if (readNodes(nodes, 0)) fail("this closes no block", tag_);
    if (error_) return *error_;
    return nodes;
  }

 private:
  void fail(std::string message, const Span& span) {
    if (!error_) error_ = Diagnostic{std::move(message), span};
  }

  // Adds the text before the next action, and returns whether there is one.
  bool advance(GoNodes& nodes) {
    const std::size_t open = std::min(text_.find("{{", at_), text_.size());
    const bool trimsBefore =
        text_.substr(open).starts_with("{{-") && open + 3 < text_.size() && isSpace(text_[open + 3]);
    const std::size_t end = trimsBefore ? at_ + trimRight(text_.substr(at_, open - at_)).size() : open;
    if (end > at_) nodes.push_back({.text = source_.slice({at_, end})});
    at_ = open;
    if (open == text_.size()) return false;

    const std::size_t first = open + (trimsBefore ? 3 : 2);
    const bool isComment = trimLeft(text_.substr(first)).starts_with("/*");
    std::size_t close = isComment ? std::min(text_.find("*/", first), text_.size()) : first;
    while (close < text_.size() && !text_.substr(close).starts_with("}}"))
      close = text_[close] == '"' || text_[close] == '`' ? endOfString(text_, close) : close + 1;
    if (close == text_.size()) {
      fail("this '{{' is not closed", source_.spanOf({open, first}));
      return false;
    }
    const bool trimsAfter = close >= first + 2 && text_[close - 1] == '-' && isSpace(text_[close - 2]);
    action_ = isComment ? TracedText() : source_.slice({first, close - (trimsAfter ? 1 : 0)}).trimmed();
    tag_ = source_.spanOf({open, close + 2});
    at_ = close + 2;
    if (trimsAfter) at_ = text_.size() - trimLeft(text_.substr(at_)).size();
    return true;
  }

  // Returns whether it stopped at an `else` or `end`.
  bool readNodes(GoNodes& nodes, int depth) {
    while (!error_ && advance(nodes)) {
      if (action_.empty()) continue;
      const TracedText action = action_;
      ActionParser words(action);
      if (words.takeKeyword("end") || words.takeKeyword("else")) return true;
      GoNode node{.kind = GoTag::Action, .tag = tag_};
      const bool isBlock = words.takeKeyword("block");
      for (const auto& [keyword, kind] : {std::pair("if", GoTag::If),
                                          {"with", GoTag::With},
                                          {"range", GoTag::Range},
                                          {"define", GoTag::Define},
                                          {"template", GoTag::Template},
                                          {"break", GoTag::Break},
                                          {"continue", GoTag::Continue}}) {
        if (node.kind == GoTag::Action && words.takeKeyword(keyword)) node.kind = kind;
      }
      if (isBlock) node.kind = GoTag::Define;
      if (node.kind == GoTag::Define || node.kind == GoTag::Template) node.text = words.readTemplateName();
      words.readInto(node);
      const GoNode call{.kind = GoTag::Template,
                        .text = node.text,
                        .tag = node.tag,
                        .value = isBlock ? node.value : GoTerm()};
      if (node.kind >= GoTag::If && node.kind <= GoTag::Define) readBlock(node, depth + 1);
      nodes.push_back(std::move(node));
      if (isBlock) nodes.push_back(call);
    }
    return false;
  }

  void readBlock(GoNode& node, int depth) {
    if (depth > kMaxNesting)
      return fail(cat("this is nested past the limit of ", kMaxNesting, " levels"), node.tag);
    if (!readNodes(node.body, depth)) return fail("this block has no {{ end }}", node.tag);
    const TracedText action = action_;
    ActionParser words(action);
    if (!words.takeKeyword("else")) return;
    node.elseTag = tag_;
    if (const bool isIf = words.takeKeyword("if"); isIf || words.takeKeyword("with")) {
      GoNode next{.kind = isIf ? GoTag::If : GoTag::With, .tag = tag_};
      words.readInto(next);
      readBlock(next, depth + 1);
      node.otherwise.push_back(std::move(next));
    } else if (!readNodes(node.otherwise, depth) || action_.str() != "end") {
      fail("this block has no {{ end }}", node.tag);
    }
  }

  const TracedText& source_;
  std::string_view text_;
  std::size_t at_ = 0;
  TracedText action_;
  Span tag_;
  std::optional<Diagnostic> error_;
};

}  // namespace

Result<GoNodes> parseTemplate(const TracedText& source) { return GoParser(source).read(); }

}  // namespace condor_policy::repository::go
