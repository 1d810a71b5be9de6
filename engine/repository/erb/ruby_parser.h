// The Ruby that templates, Puppet's functions and Chef's recipes use. Use it through parseRuby().
#pragma once

#include "engine/repository/erb/scanner.h"

namespace condor_policy::repository::erb {

class RubyParser final : Scanner {
 public:
  explicit RubyParser(const Script& script) : Scanner(script) {}
  Result<RubySyntax> parse();

 private:
  void skipBlanks() override;
  RubySyntax operand() override;
  RubySyntax condition() override;
  RubySyntax armBody() override { return statements(); }
  std::optional<RubySyntax> interpolation() override;
  std::string escaped(char c) const override;

  // ruby_statements.cpp
  RubySyntax statements();
  RubySyntax statement();
  RubySyntax printTag();
  RubySyntax withModifiers();
  RubySyntax multipleAssignment();
  RubySyntax caseStatement(std::size_t start);
  RubySyntax loop(std::string_view word, std::size_t start);
  RubySyntax definition(std::size_t start);
  void expectEnd(std::size_t start);
  RubySyntax bodyToEnd(std::size_t start);
  RubySyntax parameters(std::string_view close);
  RubySyntax block(std::size_t start);
  std::optional<RubySyntax> keywordForm(std::string_view word);
  bool atStatementEnd();
  // Forgets a failure, goes back to `start` and passes the rest of the line or tag.
  RubySyntax unread(std::size_t start, bool wholeTag);

  // ruby_expressions.cpp
  RubySyntax logical();
  RubySyntax negation();
  RubySyntax expression();
  RubySyntax primary();
  RubySyntax named();
  RubySyntax percentLiteral();
  RubySyntax regexp(char close);
  RubySyntax heredoc();
  RubySyntax postfix(RubySyntax receiver, std::size_t start);
  std::string methodName();
  bool startsBareArgument();
  // Adds a call's arguments and block to `parts`. False if it has neither, nor brackets.
  bool callTail(std::vector<RubySyntax>& parts, bool isMethod);
  // Up to `close`, or with none while commas follow. Pairs at the end make one Hash.
  void arguments(std::vector<RubySyntax>& parts, std::string_view close);

  // A `do` here belongs to something further out.
  bool leavesDo_ = false;
  // The body of a heredoc, which is passed when its opening line ends.
  config::Range heredocBody_;
};

}  // namespace condor_policy::repository::erb
