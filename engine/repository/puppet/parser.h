// Puppet's language, from 2.7 to 8, as the tree that engine/repository/erb interprets. A Variable's name has
// no `$`, and `x.f(y)` is the Call `f(x, y)`.
#pragma once

#include "engine/repository/erb/scanner.h"

namespace condor_policy::repository::puppet {

using erb::Form;
using erb::isOneOf;
using erb::partsOf;
using erb::Syntax;

Result<Syntax> parseManifest(const TracedText& source);
// A Block, whose parameters are the template's.
Result<Syntax> parseEpp(const TracedText& source);

class ManifestParser final : erb::Scanner {
 public:
  explicit ManifestParser(const erb::Script& script) : Scanner(script) {}
  Result<Syntax> parse(bool isTemplate);

 private:
  void skipBlanks() override;
  Syntax operand() override;
  std::optional<Syntax> interpolation() override;
  std::string escaped(char c) const override;

  // statements.cpp
  Syntax statements();
  Syntax statement();
  Syntax printTag();
  Syntax braced();
  Syntax condition();
  Syntax conditional(bool negated, std::size_t start);
  Syntax caseStatement(std::size_t start);
  Syntax definition(std::string_view word, std::size_t start);
  Syntax parameters(std::string_view close);
  Syntax resource(std::string_view type, std::size_t start);
  Syntax attributes();
  // Goes back to `start` and passes the rest of the line or tag, if that opens and closes no block.
  bool recover(std::size_t start, std::string_view ends);

  // expressions.cpp
  Syntax expression();
  Syntax primary();
  Syntax named();
  Syntax postfix(Syntax subject, std::size_t start);
  Syntax selector(Syntax subject, std::size_t start);
  Syntax call(std::string_view name, std::vector<Syntax> parts, std::size_t start);
  Syntax heredoc();
  Syntax variable();
  std::string_view qualifiedName(bool withHyphens);
  void listUpTo(std::string_view close, std::vector<Syntax>& parts);

  // A brace here opens the condition's block, not a resource.
  bool inCondition_ = false;
  bool inPrint_ = false;
  // Within a heredoc: the escapes that it turns on, and whether it interpolates.
  std::optional<std::string> heredocEscapes_;
  bool interpolates_ = true;
  config::Range heredocLines_;
  int recoveries_ = 0;
};

}  // namespace condor_policy::repository::puppet
