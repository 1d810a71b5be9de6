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

void checkDefinedAsKeyword(lint::RuleContext& context, const ExpressionKnob& where,
                           const classad::Expr& node) {
  const bool isSame = node.op() == classad::Op::Is;
  if ((!isSame && node.op() != classad::Op::IsNot) || !node.child(1).isAttribute("defined")) return;
  if (context.shared<SiteAttributes>().isDeclared("defined", where)) return;
  const std::string right = isSame ? "isnt undefined" : "is undefined";
  where.report(
      context, node,
      {.message = cat(where.textOf(node), " tests the opposite of what it says, in ", where.knob->name(),
                      ": 'defined' is no keyword, but an attribute that is UNDEFINED"),
       .fix = where.rewrite({operatorRange(where, node).begin, node.range().end}, right,
                            cat("write '", right, "'"))});
}

void checkLiterals(lint::RuleContext& context, const ExpressionKnob& where) {
  for (const classad::Expr& node : ownNodes(where.knob->expr())) {
    checkDefinedAsKeyword(context, where, node);
    if (node.kind() != classad::Kind::Attribute || node.scope() != classad::Scope::Bare) continue;
    const std::optional<std::string> meant = literalMeant(node.name());
    if (!meant || context.shared<SiteAttributes>().isDeclared(node.name(), where)) continue;
    where.report(context, node,
                 {.message = cat(node.name(), " is read as an attribute that no ad has, in ",
                                 where.knob->name(), "; did you mean ", *meant, "?"),
                  .fix = where.rewrite(node.range(), *meant)});
  }
}

}  // namespace

extern const lint::Rule kMisspeltLiteral{
    .name = "misspelt-literal",
    .group = &lint::kExpressions,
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
    .checkHost = lint::forEach<CodeExpressions, checkLiterals>,
    .checkSubmitFile = lint::forEach<CodeExpressions, checkLiterals>,
};

}  // namespace condor_policy::rules
