#include <algorithm>

#include "engine/classad/walk.h"
#include "rules/expressions/code_expressions.h"
#include "rules/expressions/site_attributes.h"

namespace condor_policy::rules {
namespace {

// A letter dropped, doubled or swapped. Another letter in its place gives real words, such as Tree.
std::optional<std::string> literalMeant(std::string_view name) {
  for (const std::string_view literal : {"True", "False", "Undefined"}) {
    const std::string written = toLower(name);
    const std::string right = toLower(literal);
    const bool isLong = literal == "Undefined";
    if (editDistance(name, literal, 2) > (isLong ? 2U : 1U)) continue;
    const bool hasOnlyItsLetters = written.find_first_not_of(right) == std::string::npos;
    const bool isReordered = std::is_permutation(written.begin(), written.end(), right.begin(), right.end());
    if (isLong ? written.starts_with('u') || isReordered
               : isReordered || (hasOnlyItsLetters && written.size() != right.size()))
      return std::string(literal);
  }
  return std::nullopt;
}

std::optional<lint::Finding> findDefinedAsKeyword(const ExpressionKnob& where, const classad::Expr& node) {
  const bool isSame = node.op() == classad::Op::Is;
  if ((!isSame && node.op() != classad::Op::IsNot) || !node.child(1).isAttribute("defined"))
    return std::nullopt;
  const std::string right = isSame ? "isnt undefined" : "is undefined";
  return lint::Finding{
      .message = cat(where.textOf(node), " tests the opposite of what it says, in ", where.knob->name(),
                     ": 'defined' is no keyword, but an attribute that is UNDEFINED"),
      .fix = where.rewrite({operatorRange(where, node).begin, node.range().end}, right,
                           cat("write '", right, "'"))};
}

void checkLiterals(lint::RuleContext& context, const CodeExpressions& expressions) {
  ExpressionFindings findings(context);
  for (const ExpressionKnob& where : expressions) {
    const auto& site = context.shared<SiteAttributes>(context.pool());
    walkOwnScope(where.knob->expr(), [&](const classad::Expr& node) {
      if (node.kind() == classad::Kind::Binary && !site.isDeclared("defined", where)) {
        if (std::optional<lint::Finding> finding = findDefinedAsKeyword(where, node))
          findings.add(where, node, *std::move(finding));
      }
      if (node.kind() != classad::Kind::Attribute || node.scope() != classad::Scope::Bare) return true;
      const std::optional<std::string> meant = literalMeant(node.name());
      if (!meant || site.isDeclared(node.name(), where)) return true;
      findings.add(where, node,
                   {.message = cat(node.name(), " is read as an attribute that no ad has, in ",
                                   where.knob->name(), "; did you mean ", *meant, "?"),
                    .fix = where.rewrite(node.range(), *meant, "write " + *meant)});
      return true;
    });
  }
}

}  // namespace

extern const lint::Rule kMisspeltLiteral{
    .name = "misspelt-literal",
    .group = &lint::kExpressions,
    .severity = Severity::Warning,
    .summary =
        R"(A misspelt True, False or Undefined, or `is defined`, which HTCondor takes for an attribute.)",
    .why = R"(Any word that is no keyword names an attribute, and one that no ad has is UNDEFINED. So
`START = Ture` starts no job, and `WantGpu =?= Ture` holds for just the jobs that lack WantGpu. There is no
keyword `defined` either: `X is defined` means `X is undefined`.)",
    .exceptions = R"(A name that the site advertises or declares in the project file passes.)",
    .bad = R"(use ROLE : Execute
START = TARGET.WantGpu =?= Ture
)",
    .good = R"(use ROLE : Execute
START = TARGET.WantGpu =?= True
)",
    .upstream = "classad/lexer.cpp",
    .supersedes = "ordinary-job-refused",
    .checkHost = onExpressionsOf<checkLiterals>,
    .checkSubmitFile = onExpressionsOf<checkLiterals>,
};

}  // namespace condor_policy::rules
