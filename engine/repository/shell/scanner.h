// The parser's state. words.cpp reads words, and parser.cpp commands.
#pragma once

#include <initializer_list>
#include <string_view>

#include "engine/repository/shell/syntax.h"

namespace condor_policy::repository::shell {

class ScriptScanner {
 public:
  ScriptScanner(const TracedText& text, int depth) : source_(text), text_(text.str()), depth_(depth) {}

  ShellScript readScript();
  // Up to one of `stops` that is not quoted.
  ShellWord readWord(std::string_view stops = kWordEnds, bool inQuotes = false);
  ShellWord readDocument();
  std::vector<ShellWord> readWords(bool expands);

 private:
  static constexpr std::string_view kWordEnds = " \t\n;&|<>()";
  struct PendingDocument {
    std::shared_ptr<ShellWord> body;
    std::string end;
    bool quoted = false;
    bool stripsTabs = false;
  };

  char peek(std::size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0'; }
  bool atEnd() const { return at_ >= text_.size() || error_.has_value(); }
  bool sees(std::string_view symbol) const { return text_.substr(at_).starts_with(symbol); }
  bool take(std::string_view symbol);
  std::string_view nextKeyword() const;
  bool takeKeyword(std::string_view keyword);
  void expect(std::string_view keyword);
  void fail(std::string message);
  Span spanFrom(std::size_t begin) const { return source_.spanOf({begin, at_}); }
  void skipBlanks();
  void skipLines();
  void skipBrackets();

  void addLiteral(ShellWord& word, std::size_t length, bool quoted);
  void readQuoted(ShellWord& word, char end);
  void readExpansion(ShellWord& word, bool quoted);
  void readBraces(WordPart& part);
  void readPendingDocuments();

  ShellCommand readList();
  ShellCommand readChain();
  ShellCommand readPipeline();
  ShellCommand readCommand();
  ShellCommand readCompound();
  ShellCommand readIf();
  ShellCommand readCase();
  ShellCommand readFor();
  ShellCommand readLoopBody();
  ShellCommand readTest();
  ShellCommand readSimple();
  ShellCommand readFunction(ShellWord name);
  bool readAssignment(ShellCommand& command);
  bool readRedirection(ShellCommand& command);

  const TracedText& source_;
  std::string_view text_;
  int depth_;
  bool expands_ = true;
  std::size_t at_ = 0;
  std::vector<PendingDocument> pending_;
  std::optional<Diagnostic> error_;
};

}  // namespace condor_policy::repository::shell
