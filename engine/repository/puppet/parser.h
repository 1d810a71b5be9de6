// Puppet's language, from 2.7 to 8, as the tree that engine/repository/erb interprets. A Variable's name has
// no `$`, and `x.f(y)` is the Call `f(x, y)`.
#pragma once

#include "engine/repository/erb/scanner.h"

namespace condor_policy::repository::puppet {

using erb::partsOf;
using erb::RubyForm;
using erb::RubySyntax;

Result<RubySyntax> parseManifest(const TracedText& source);
// A Block, whose parameters are the template's.
Result<RubySyntax> parseEpp(const TracedText& source);

inline bool isDefault(const RubySyntax& label) {
  return label.form == RubyForm::Value && label.name == "default";
}

class ManifestParser final : erb::Scanner {
 public:
  explicit ManifestParser(const erb::Script& script) : Scanner(script) {}
  Result<RubySyntax> parse(bool isTemplate);

 private:
  void skipBlanks() override;
  RubySyntax operand() override;
  RubySyntax condition() override;
  RubySyntax armBody() override { return braced(); }
  std::optional<RubySyntax> interpolation() override;
  std::string escaped(char c) const override;

  // statements.cpp
  RubySyntax statements();
  RubySyntax statement();
  RubySyntax printTag();
  RubySyntax braced();
  RubySyntax caseStatement(std::size_t start);
  RubySyntax definition(std::string_view word, std::size_t start);
  RubySyntax parameters(std::string_view close);
  RubySyntax resource(std::string_view type, std::size_t start);
  RubySyntax attributes();
  // Goes back to `start` and passes the rest of the line or tag, if that opens and closes no block.
  bool recover(std::size_t start, std::string_view ends);

  // expressions.cpp
  RubySyntax expression();
  RubySyntax primary();
  RubySyntax named();
  RubySyntax postfix(RubySyntax subject, std::size_t start);
  RubySyntax selector(RubySyntax subject, std::size_t start);
  RubySyntax call(std::string_view name, std::vector<RubySyntax> parts, std::size_t start);
  RubySyntax heredoc();
  RubySyntax variable();
  std::string_view qualifiedName(bool withHyphens);
  void listUpTo(std::string_view close, std::vector<RubySyntax>& parts);

  // A brace here opens the condition's block, not a resource.
  bool inCondition_ = false;
  bool inPrint_ = false;
  // Within a heredoc: the escapes that it turns on, and whether it interpolates.
  std::optional<std::string> heredocEscapes_;
  bool interpolates_ = true;
  config::Range heredocLines_;
};

}  // namespace condor_policy::repository::puppet
