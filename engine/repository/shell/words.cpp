#include <algorithm>
#include <utility>

#include "engine/repository/common/output.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/shell/scanner.h"
#include "engine/source/text.h"

namespace condor_policy::repository::shell {

std::string_view ShellWord::bare() const {
  const bool isBare = parts.size() == 1 && parts[0].kind == WordPartKind::Literal && !parts[0].quoted;
  return isBare ? std::string_view(parts[0].text.str()) : std::string_view();
}

void ScriptScanner::addLiteral(ShellWord& word, std::size_t length, bool quoted) {
  if (word.parts.empty() || word.parts.back().kind != WordPartKind::Literal ||
      word.parts.back().quoted != quoted)
    word.parts.push_back({.quoted = quoted});
  const std::size_t end = std::min(at_ + length, text_.size());
  word.parts.back().text.append(source_, {at_, end});
  at_ = end;
}

ShellWord ScriptScanner::readWord(std::string_view stops, bool inQuotes) {
  const std::size_t begin = at_;
  const std::string special = cat(stops, "\\'\"$`");
  ShellWord word;
  while (!atEnd()) {
    const bool isProcess = sees("<(") || sees(">(");
    const bool isPatternList = peek() == '(' && at_ > begin && hasText("?*+@!", text_.substr(at_ - 1, 1));
    if (stops == kWordEnds && (isProcess || isPatternList)) {
      skipBrackets();
      word.parts.push_back({.kind = WordPartKind::Opaque, .span = spanFrom(begin)});
    } else if (stops.find(peek()) != std::string_view::npos) {
      break;
    } else if (take("\\\n")) {
      continue;
    } else if (take("\\")) {
      addLiteral(word, 1, true);
    } else if (!inQuotes && take("'")) {
      addLiteral(word, std::min(text_.find('\'', at_), text_.size()) - at_, true);
      if (!take("'")) fail("a quote is not closed");
    } else if (!inQuotes && take("$'")) {
      const std::size_t first = at_;
      while (!atEnd() && peek() != '\'') at_ = std::min(at_ + (peek() == '\\' ? 2 : 1), text_.size());
      word.parts.push_back({.quoted = true, .text = withEscapes(source_.slice({first, at_}))});
      take("'");
    } else if (take("\"")) {
      if (peek() == '"') addLiteral(word, 0, true);
      readQuoted(word, '"');
      if (!take("\"")) fail("a quote is not closed");
    } else if (peek() == '$' || peek() == '`') {
      readExpansion(word, inQuotes);
    } else {
      addLiteral(word, std::min(text_.find_first_of(special, at_ + 1), text_.size()) - at_, false);
    }
  }
  word.span = spanFrom(begin);
  return word;
}

std::vector<ShellWord> ScriptScanner::readWords(bool expands) {
  expands_ = expands;
  std::vector<ShellWord> words;
  for (skipLines(); !atEnd(); skipLines()) words.push_back(readWord(" \t\n"));
  return words;
}

ShellWord ScriptScanner::readDocument() {
  ShellWord word{.parts = {}, .span = source_.span()};
  readQuoted(word, '\0');
  // The shell would give up on it.
  if (error_) word.parts.push_back({.kind = WordPartKind::Opaque, .quoted = true, .span = word.span});
  return word;
}

void ScriptScanner::readQuoted(ShellWord& word, char end) {
  while (!atEnd() && (end == '\0' || peek() != end)) {
    if (take("\\\n")) continue;
    if (peek() == '$' || peek() == '`') {
      readExpansion(word, true);
    } else if (sees("\\$") || sees("\\`") || sees("\\\\") || (end == '"' && sees("\\\""))) {
      ++at_;
      addLiteral(word, 1, true);
    } else {
      addLiteral(word, std::min(text_.find_first_of("\\$`\"", at_ + 1), text_.size()) - at_, true);
    }
  }
}

void ScriptScanner::readExpansion(ShellWord& word, bool quoted) {
  if (!expands_) return addLiteral(word, 1, quoted);
  const std::size_t begin = at_;
  WordPart part{.kind = WordPartKind::Parameter, .quoted = quoted};
  if (++depth_ > kMaxNesting) {
    fail(cat("this is nested past the limit of ", kMaxNesting, " levels"));
  } else if (take("`")) {
    part.kind = WordPartKind::Opaque;
    while (!atEnd() && peek() != '`') at_ = std::min(at_ + (peek() == '\\' ? 2 : 1), text_.size());
    if (!take("`")) fail("a quote is not closed");
  } else if (sees("$((")) {
    ++at_;
    skipBrackets();
    part.kind = WordPartKind::Arithmetic;
    const TracedText inner = source_.slice({begin + 1, at_});
    part.operands.push_back(ScriptScanner(inner, depth_).readDocument());
  } else if (take("$(")) {
    part.kind = WordPartKind::Substitution;
    part.command = std::make_shared<const ShellCommand>(readList());
    if (!take(")")) fail("a bracket is not closed");
  } else if (take("${")) {
    readBraces(part);
  } else if (isLetter(peek(1)) || peek(1) == '_') {
    for (++at_; isWordCharacter(peek()); ++at_) part.name += peek();
  } else if (isDigit(peek(1)) || std::string_view("@*#?$!-").find(peek(1)) != std::string_view::npos) {
    part.name = peek(1);
    at_ += 2;
  } else {
    part.kind = WordPartKind::Literal;
    addLiteral(word, 1, quoted);
  }
  --depth_;
  part.span = spanFrom(begin);
  if (part.kind != WordPartKind::Literal) word.parts.push_back(std::move(part));
}

void ScriptScanner::readBraces(WordPart& part) {
  const bool isLength = peek(1) != '}' && take("#");
  for (; isWordCharacter(peek()); ++at_) part.name += peek();
  if (part.name.empty() && (peek() == '@' || peek() == '*' || peek() == '#')) part.name = text_[at_++];
  if (take("[")) {
    part.subscript.push_back(readWord("]}"));
    take("]");
  }
  for (const std::string_view operation :
       {":-", ":=", ":+", ":?", "-", "=", "+", "?", "##", "#", "%%", "%", "//", "/", "^^", ",,"}) {
    if (!take(operation)) continue;
    part.operation = operation;
    break;
  }
  const bool replaces = part.operation.starts_with('/');
  const bool isPattern = part.operation.find_first_of("#%/") == 0;
  part.operands.push_back(readWord(replaces ? "/}" : "}", part.quoted && !isPattern));
  if (replaces) {
    take("/");
    part.operands.push_back(readWord("}"));
  }
  if (!take("}")) fail("a brace is not closed");
  if (part.name.empty() || (part.operation.empty() && !part.operands[0].parts.empty()))
    part.kind = WordPartKind::Opaque;
  if (isLength) part.operation = "length";
}

void ScriptScanner::readPendingDocuments() {
  for (const PendingDocument& document : std::exchange(pending_, {})) {
    TracedText body;
    while (at_ < text_.size()) {
      while (document.stripsTabs && peek() == '\t') ++at_;
      const std::size_t begin = at_;
      const std::size_t end = std::min(text_.find('\n', at_), text_.size());
      at_ = std::min(end + 1, text_.size());
      if (text_.substr(begin, end - begin) == document.end) break;
      body.append(source_, {begin, at_});
    }
    *document.body = document.quoted ? ShellWord{{{.quoted = true, .text = body}}, body.span()}
                                     : ScriptScanner(body, depth_ + 1).readDocument();
  }
}

ShellWord parseWord(const TracedText& text, WordStyle style) {
  ScriptScanner scanner(text, 0);
  return style == WordStyle::Quoted ? scanner.readWord("") : scanner.readDocument();
}

std::vector<ShellWord> parseWords(const TracedText& text, bool expands) {
  return ScriptScanner(text, 0).readWords(expands);
}

}  // namespace condor_policy::repository::shell
