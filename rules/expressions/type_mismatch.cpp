#include "engine/classad/walk.h"
#include "rules/expressions/code_expressions.h"
#include "rules/expressions/expression_types.h"

namespace condor_policy::rules {
namespace {

using classad::Expr;
using classad::Kind;
using classad::Op;

struct NamedCode {
  std::string_view attribute;
  std::string_view word;
  int code;
};

constexpr std::array<NamedCode, 13> kNamedCodes = {{
    {"JobUniverse", "vanilla", 5},
    {"JobUniverse", "scheduler", 7},
    {"JobUniverse", "grid", 9},
    {"JobUniverse", "java", 10},
    {"JobUniverse", "parallel", 11},
    {"JobUniverse", "local", 12},
    {"JobUniverse", "vm", 13},
    {"JobStatus", "idle", 1},
    {"JobStatus", "running", 2},
    {"JobStatus", "removed", 3},
    {"JobStatus", "completed", 4},
    {"JobStatus", "held", 5},
    {"JobStatus", "suspended", 7},
}};

class TypeChecker {
 public:
  TypeChecker(lint::RuleContext& context, const ExpressionKnob& where)
      : context_(context), where_(where), types_(context, where) {}

  void run() {
    const Expr& root = where_.knob->expr();
    const bool takesString = where_.purpose == Purpose::Reason || where_.purpose == Purpose::Advertised ||
                             (where_.purpose > Purpose::TransformTest && where_.purpose <= Purpose::Other);
    if (!takesString && isString(root)) {
      report(root, root, cat(where_.effectOfNoValue(), ": its value is a string"), withoutQuotes(root));
    }
    for (const Expr& node : ownNodes(root)) check(node);
  }

 private:
  bool isString(const Expr& node) const { return types_.of(node) == Sort::String; }

  void check(const Expr& node) {
    if (node.op() == Op::And || node.op() == Op::Or) {
      checkCondition(node.child(0), {});
      checkCondition(node.child(1), node.child(0));
    } else if (node.op() == Op::Not || node.kind() == Kind::Conditional ||
               (node.isCall("ifThenElse") && !node.children().empty())) {
      checkCondition(node.child(0), {});
    } else if (classad::isComparison(node.op())) {
      checkComparison(node);
    } else if (classad::isArithmetic(node.op())) {
      checkArithmetic(node);
    }
  }

  std::string whenReached(std::string_view cause) const {
    return cat(where_.effectOfNoValue(), " whenever it reaches this term: ", cause);
  }

  void checkCondition(const Expr& condition, const Expr& before) {
    if (!isString(condition)) return;
    std::optional<lint::Fix> fix = withoutQuotes(condition);
    // Owner == "a" || "b"
    if (!fix && before && classad::isComparison(before.op()) && isString(before.child(1))) {
      const std::string test =
          cat(where_.textOf(before.child(0)), ' ', spelling(before.op()), ' ', where_.textOf(condition));
      fix = where_.rewrite(condition.range(), test, "repeat the comparison: " + test);
    }
    report(condition, condition,
           whenReached(cat(where_.textOf(condition), " is a string, which as a condition is ERROR")),
           std::move(fix));
  }

  void checkComparison(const Expr& node) {
    const Sort left = types_.of(node.child(0));
    const Sort right = types_.of(node.child(1));
    if (left == right || left == Sort::Unknown || right == Sort::Unknown) return;
    const Expr& string = node.child(left == Sort::String ? 0 : 1);
    const Expr& number = node.child(left == Sort::String ? 1 : 0);
    const std::string cause =
        cat(where_.textOf(string), " is a string and ", where_.textOf(number), " is not");
    const bool isIdentity = node.op() == Op::Is || node.op() == Op::IsNot;
    report(node, string,
           isIdentity ? cat("this test in ", where_.knob->name(), " is always ",
                            node.op() == Op::Is ? "false" : "true", ": ", cause)
                      : whenReached(cause + ", so comparing them is ERROR"),
           codeFor(number, string));
  }

  void checkArithmetic(const Expr& node) {
    const bool isLeft = isString(node.child(0));
    if (!isLeft && !isString(node.child(1))) return;
    const Expr& string = node.child(isLeft ? 0 : 1);
    const Expr* const test = comparisonAround(node);
    std::optional<lint::Fix> fix = withoutQuotes(string);
    if (!fix && node.op() == Op::Add && (test == nullptr || !isLeft || isString(node.child(1)))) {
      fix = lint::Fix::advice("join strings with strcat(a, b)");
    } else if (!fix && test != nullptr) {
      fix = lint::Fix::advice(cat("put the comparison in parentheses, since '", spelling(node.op()),
                                  "' binds tighter than '", spelling(test->op()), '\''));
    }
    const std::string cause =
        cat('\'', spelling(node.op()), "' on the string ", where_.textOf(string), " is ERROR");
    report(node, string,
           test != nullptr && test->op() == Op::Is
               ? cat("the test around this in ", where_.knob->name(), " is always false: ", cause)
               : whenReached(cause),
           std::move(fix));
  }

  const Expr* comparisonAround(const Expr& operand) const {
    const Expr* found = nullptr;
    classad::forEachNode(where_.knob->expr(), [&](const Expr& node) {
      if (classad::isComparison(node.op()) && node.child(1).identity() == operand.identity()) found = &node;
    });
    return found;
  }

  // For "True" and "4", here or in the attribute's own knob.
  std::optional<lint::Fix> withoutQuotes(const Expr& string) const {
    ExpressionKnob source = where_;
    const pool::Knob* const definition = types_.definitionOf(classad::stripParentheses(string));
    if (definition != nullptr) source.knob = definition;
    const Expr& literal = classad::stripParentheses(definition != nullptr ? definition->expr() : string);
    const std::string text = literal.literal().toString().value_or("");
    if (!equalsIgnoreCase(text, "true") && !equalsIgnoreCase(text, "false") && !parseReal(text))
      return std::nullopt;
    return source.rewrite(literal.range(), text, cat("drop the quotes around ", text));
  }

  std::optional<lint::Fix> codeFor(const Expr& number, const Expr& string) const {
    for (const NamedCode& named : kNamedCodes) {
      if (number.isAttribute(named.attribute) &&
          equalsIgnoreCase(string.literal().toString().value_or(""), named.word)) {
        return where_.rewrite(string.range(), cat(named.code),
                              cat("write ", named.code, ", the code for ", named.word));
      }
    }
    return withoutQuotes(string);
  }

  void report(const Expr& node, const Expr& string, std::string message, std::optional<lint::Fix> fix) {
    lint::Finding finding = {.message = std::move(message), .fix = std::move(fix)};
    if (const pool::Knob* definition = types_.definitionOf(classad::stripParentheses(string))) {
      finding.related.push_back(
          {definition->valueSpan(), cat(definition->name(), " is advertised as a string here")});
    }
    // A macro that holds a string is not at fault; its use as something else is.
    const config::Expansion& expansion = where_.knob->expansion();
    const std::vector<const config::Reference*> macros = expansion.chainAt(node.range().begin);
    const bool isWholeMacro =
        !macros.empty() && macros.front()->range == node.range() && macros.front()->span;
    if (isWholeMacro && !withoutQuotes(string)) {
      finding.primary = macros.front()->span;
      finding.fix.reset();
      where_.report(context_, std::move(finding));
    } else {
      where_.report(context_, node, std::move(finding));
    }
  }

  lint::RuleContext& context_;
  const ExpressionKnob& where_;
  ExpressionTypes types_;
};

void checkTypes(lint::RuleContext& context, const ExpressionKnob& where) {
  TypeChecker(context, where).run();
}

}  // namespace

extern const lint::Rule kTypeMismatch{
    .name = "type-mismatch",
    .group = &lint::kExpressions,
    .severity = Severity::Error,
    .summary = "A string where a number or a truth value is needed.",
    .why = R"(ClassAds never convert a string. Comparing one with a number, doing arithmetic on one or
using one as a condition gives ERROR, which never counts as true; `=?=` across types is always false.
`START = Owner == "a" || "b"` is a common form of it.

`*` binds tighter than `=?=`, so `Scheduler =?= $(DedicatedScheduler) * $(RANK_FACTOR)`, as the manual has
it, multiplies the name and gives parallel jobs no preference.)",
    .exceptions = R"(Booleans may be used in arithmetic, and numbers as conditions. A job's custom
attributes may have any type.)",
    .bad = R"(use ROLE : Execute
START = JobUniverse == "vanilla"
)",
    .good = R"(use ROLE : Execute
START = JobUniverse == 5
)",
    .upstream = "classad/operators.cpp",
    .supersedes = "ordinary-job-refused transform-never-applies start-never-true",
    .checkHost = lint::forEach<CodeExpressions, checkTypes>,
    .checkSubmitFile = lint::forEach<CodeExpressions, checkTypes>,
};

}  // namespace condor_policy::rules
