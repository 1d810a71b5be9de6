// The Ruby that templates, Puppet's functions and Chef's recipes use. Use it through parseRuby().
#pragma once

#include "engine/repository/erb/scanner.h"

namespace condor_policy::repository::erb {

class RubyParser final : Scanner {
 public:
  explicit RubyParser(const Script& script) : Scanner(script) {}
  Result<Syntax> parse();

 private:
  void skipBlanks() override;
  Syntax operand() override;
  std::optional<Syntax> interpolation() override;
  std::string escaped(char c) const override;

  // ruby_statements.cpp
  Syntax statements();
  Syntax statement();
  Syntax printTag();
  Syntax withModifiers();
  Syntax multipleAssignment();
  Syntax condition();
  Syntax conditional(bool negated, std::size_t start);
  Syntax caseStatement(std::size_t start);
  Syntax loop(std::string_view word, std::size_t start);
  Syntax definition(std::size_t start);
  Syntax bodyToEnd(std::size_t start);
  Syntax parameters(std::string_view close);
  Syntax block(std::size_t start);
  std::optional<Syntax> keywordForm(std::string_view word);
  bool atStatementEnd();
  bool mayRecover();
  // Goes back to `start` and passes the rest of the line or tag.
  Syntax unread(std::size_t start, bool wholeTag);

  // ruby_expressions.cpp
  Syntax logical();
  Syntax negation();
  Syntax expression();
  Syntax primary();
  Syntax named();
  Syntax percentLiteral();
  Syntax regexp(char close);
  Syntax heredoc();
  Syntax postfix(Syntax receiver, std::size_t start);
  std::string methodName();
  bool startsBareArgument();
  // Adds a call's arguments and block to `parts`. False if it has neither, nor brackets.
  bool callTail(std::vector<Syntax>& parts, bool isMethod);
  // Up to `close`, or with none while commas follow. Pairs at the end make one Hash.
  void arguments(std::vector<Syntax>& parts, std::string_view close);

  // A `do` here belongs to something further out.
  bool leavesDo_ = false;
  // The body of a heredoc, which is passed when its opening line ends.
  config::Range heredocBody_;
  int recoveries_ = 0;
};

}  // namespace condor_policy::repository::erb
