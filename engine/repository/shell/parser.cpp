#include <algorithm>
#include <utility>

#include "engine/repository/common/output.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/shell/scanner.h"
#include "engine/source/text.h"

namespace condor_policy::repository::shell {
namespace {

using CommandKind = ShellCommandKind;

bool endsAList(std::string_view word) { return isWordOf(word, "then elif else fi do done esac }"); }

ShellCommand soleChildOr(ShellCommand command) {
  if (command.children.size() != 1 || command.negated) return command;
  return std::move(command.children.front());
}

}  // namespace

bool ScriptScanner::take(std::string_view symbol) {
  if (!sees(symbol)) return false;
  at_ += symbol.size();
  return true;
}

std::string_view ScriptScanner::nextKeyword() const {
  const std::string_view ahead = text_.substr(at_, 10);
  return ahead.substr(0, ahead.find_first_of(kWordEnds));
}

bool ScriptScanner::takeKeyword(std::string_view keyword) {
  return nextKeyword() == keyword && take(keyword);
}

void ScriptScanner::expect(std::string_view keyword) {
  skipLines();
  if (!takeKeyword(keyword)) fail(cat("'", keyword, "' is missing"));
}

void ScriptScanner::fail(std::string message) {
  if (!error_) error_ = Diagnostic{std::move(message), spanFrom(at_)};
}

void ScriptScanner::skipBlanks() {
  while (take(" ") || take("\t") || take("\\\n")) {
  }
  if (peek() == '#') at_ = std::min(text_.find('\n', at_), text_.size());
}

void ScriptScanner::skipLines() {
  for (skipBlanks(); take("\n"); skipBlanks()) readPendingDocuments();
}

void ScriptScanner::skipBrackets() {
  for (int open = 0; at_ < text_.size();) {
    const char c = text_[at_++];
    if (c == '(') ++open;
    if (c == ')' && --open == 0) return;
  }
}

ShellScript ScriptScanner::readScript() {
  ShellCommand commands = readList();
  if (!atEnd()) fail("this is out of place");
  readPendingDocuments();
  return {std::move(commands), error_};
}

ShellCommand ScriptScanner::readList() {
  ShellCommand list;
  for (skipLines(); !atEnd() && peek() != ')' && !sees(";;") && !sees(";&") && !endsAList(nextKeyword());
       skipLines()) {
    ShellCommand command = readChain();
    if (!error_) list.children.push_back(std::move(command));
    if (!sees(";;") && !sees(";&") && !take(";")) take("&");
  }
  return list;
}

ShellCommand ScriptScanner::readChain() {
  ShellCommand chain{.kind = CommandKind::Chain};
  for (bool onFailure = false;; skipLines()) {
    chain.children.push_back(readPipeline());
    chain.children.back().onFailure = onFailure;
    onFailure = take("||");
    if (error_ || (!onFailure && !take("&&"))) return soleChildOr(std::move(chain));
  }
}

ShellCommand ScriptScanner::readPipeline() {
  ShellCommand pipeline{.kind = CommandKind::Pipeline};
  pipeline.negated = takeKeyword("!");
  for (;; skipLines()) {
    pipeline.children.push_back(readCommand());
    pipeline.span = pipeline.children.front().span;
    if (error_ || sees("||") || (!take("|&") && !take("|"))) return soleChildOr(std::move(pipeline));
  }
}

ShellCommand ScriptScanner::readCommand() {
  skipBlanks();
  const std::size_t begin = at_;
  if (depth_ >= kMaxNesting) fail(cat("this is nested past the limit of ", kMaxNesting, " levels"));
  if (error_) return {};
  ++depth_;
  ShellCommand command = readCompound();
  --depth_;
  const std::string_view firstLine = trimRight(textBefore(text_.substr(begin, at_ - begin), "\n"));
  command.span = source_.spanOf({begin, begin + firstLine.size()});
  for (skipBlanks(); readRedirection(command);) skipBlanks();
  if (at_ == begin) fail("a command is missing");
  return command;
}

ShellCommand ScriptScanner::readCompound() {
  if (sees("((")) {
    // As `let`, whose variables become unknown.
    const std::size_t begin = at_;
    skipBrackets();
    return {
        .kind = CommandKind::Simple,
        .words = {{{{.text = madeAt("let")}}}, {{{.quoted = true, .text = source_.slice({begin, at_})}}}}};
  }
  if (take("(")) {
    ShellCommand subshell{.kind = CommandKind::Subshell};
    subshell.children.push_back(readList());
    if (!take(")")) fail("a bracket is not closed");
    return subshell;
  }
  if (takeKeyword("{")) {
    ShellCommand group = readList();
    expect("}");
    return group;
  }
  if (takeKeyword("if")) return readIf();
  if (takeKeyword("case")) return readCase();
  if (takeKeyword("for")) return readFor();
  if (takeKeyword("[[")) return readTest();
  if (const bool until = takeKeyword("until"); until || takeKeyword("while")) {
    ShellCommand loop{.kind = CommandKind::While};
    loop.children.push_back(readList());
    loop.children.back().negated = until;
    loop.children.push_back(readLoopBody());
    return loop;
  }
  if (!takeKeyword("function")) return readSimple();
  skipBlanks();
  return readFunction(readWord());
}

ShellCommand ScriptScanner::readIf() {
  ShellCommand choice{.kind = CommandKind::If};
  do {
    choice.children.push_back(readList());
    expect("then");
    choice.children.push_back(readList());
  } while (!error_ && takeKeyword("elif"));
  if (takeKeyword("else")) choice.children.push_back(readList());
  expect("fi");
  return choice;
}

ShellCommand ScriptScanner::readCase() {
  ShellCommand choice{.kind = CommandKind::Case};
  skipBlanks();
  choice.words.push_back(readWord());
  expect("in");
  for (skipLines(); !atEnd() && nextKeyword() != "esac"; skipLines()) {
    std::vector<ShellWord> patterns;
    take("(");
    do {
      skipBlanks();
      patterns.push_back(readWord());
      skipBlanks();
    } while (take("|"));
    if (!take(")")) fail("')' is missing");
    ShellCommand arm = readList();
    arm.span = patterns.front().span;
    arm.words = std::move(patterns);
    choice.children.push_back(std::move(arm));
    if (!take(";;&") && !take(";;")) take(";&");
  }
  expect("esac");
  return choice;
}

ShellCommand ScriptScanner::readFor() {
  ShellCommand loop{.kind = CommandKind::For};
  skipBlanks();
  const std::size_t begin = at_;
  if (take("((")) {
    skipBlanks();
    loop.words.push_back(readWord(" =;)"));
    at_ = begin;
    skipBrackets();
  } else {
    loop.words.push_back(readWord());
  }
  skipLines();
  if (takeKeyword("in")) {
    for (skipBlanks(); !atEnd() && kWordEnds.find(peek()) == std::string_view::npos; skipBlanks())
      loop.words.push_back(readWord());
  } else {
    loop.words.push_back({{{.kind = WordPartKind::Opaque, .span = spanFrom(begin)}}});
  }
  take(";");
  loop.children.push_back(readLoopBody());
  return loop;
}

ShellCommand ScriptScanner::readLoopBody() {
  expect("do");
  ShellCommand body = readList();
  expect("done");
  return body;
}

ShellCommand ScriptScanner::readTest() {
  ShellCommand test{.kind = CommandKind::Test};
  for (skipLines(); !atEnd() && nextKeyword() != "]]"; skipLines()) {
    const bool isExpression = !test.words.empty() && test.words.back().bare() == "=~";
    if (!isExpression && kWordEnds.find(peek()) != std::string_view::npos) {
      addLiteral(test.words.emplace_back(), sees("&&") || sees("||") ? 2 : 1, false);
    } else {
      test.words.push_back(readWord(isExpression ? " \t\n" : kWordEnds));
    }
  }
  expect("]]");
  return test;
}

ShellCommand ScriptScanner::readSimple() {
  ShellCommand command{.kind = CommandKind::Simple};
  for (; !atEnd(); skipBlanks()) {
    if (readRedirection(command)) continue;
    if ((command.words.empty() || declares(command.words.front().bare())) && readAssignment(command))
      continue;
    if (peek() == '(' && command.words.size() == 1) return readFunction(std::move(command.words.front()));
    const std::size_t begin = at_;
    ShellWord word = readWord();
    if (at_ == begin) break;
    command.words.push_back(std::move(word));
  }
  return command;
}

ShellCommand ScriptScanner::readFunction(ShellWord name) {
  skipBlanks();
  if (take("(")) {
    skipBlanks();
    if (!take(")")) fail("this bracket is out of place");
  }
  skipLines();
  ShellCommand function{.kind = CommandKind::Function, .words = {std::move(name)}};
  function.children.push_back(readCommand());
  return function;
}

bool ScriptScanner::readAssignment(ShellCommand& command) {
  const std::size_t begin = at_;
  while (isWordCharacter(peek())) ++at_;
  ShellAssignment assignment{source_.slice({begin, at_}), {}};
  assignment.isElement = take("[");
  if (assignment.isElement) at_ = std::min(text_.find_first_of("] \n", at_), text_.size() - 1) + 1;
  assignment.appends = take("+");
  if (assignment.name.empty() || isDigit(text_[begin]) || !take("=")) {
    at_ = begin;
    return false;
  }
  assignment.isArray = take("(");
  if (!assignment.isArray) assignment.values.push_back(readWord());
  while (assignment.isArray && !atEnd()) {
    skipLines();
    if (take(")")) break;
    if (kWordEnds.find(peek()) != std::string_view::npos) fail("this is out of place in an array");
    assignment.values.push_back(readWord());
  }
  command.assignments.push_back(std::move(assignment));
  return true;
}

bool ScriptScanner::readRedirection(ShellCommand& command) {
  using Kind = RedirectionKind;
  const std::size_t begin = at_;
  const char stream = isDigit(peek()) || sees("&>") ? text_[at_++] : '\0';
  if (error_ || (peek() != '<' && peek() != '>') || peek(1) == '(') {
    at_ = begin;
    return false;
  }
  const bool isInput = peek() == '<';
  const bool isLine = take("<<<");
  const bool isDocument = !isLine && take("<<");
  const bool stripsTabs = isDocument && take("-");
  Kind kind = isLine ? Kind::Line : Kind::Text;
  if (!isLine && !isDocument) {
    kind = take(">>") ? Kind::Append : take(">&") ? Kind::Discard : isInput ? Kind::Read : Kind::Write;
    if (kind == Kind::Read || kind == Kind::Write) at_ += sees(">|") || sees("<&") || sees("<>") ? 2 : 1;
  }
  skipBlanks();
  const std::size_t first = at_;
  const auto word = std::make_shared<ShellWord>(readWord());
  if (isDocument) {
    std::string end(text_.substr(first, at_ - first));
    const bool quoted = std::erase_if(end, [](char c) { return c == '\'' || c == '"' || c == '\\'; }) > 0;
    pending_.push_back({word, std::move(end), quoted, stripsTabs});
  }
  if (stream == '\0' || stream == '&' || stream == (isInput ? '0' : '1'))
    command.redirections.push_back({kind, word});
  return true;
}

ShellScript parseScript(const TracedText& text) {
  const TracedText plain = withPlainLineEnds(text);
  return ScriptScanner(plain, 0).readScript();
}

}  // namespace condor_policy::repository::shell
