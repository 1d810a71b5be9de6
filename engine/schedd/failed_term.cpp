#include "engine/schedd/failed_term.h"

#include "engine/classad/trace.h"
#include "engine/classad/unparse.h"
#include "engine/classad/walk.h"
#include "engine/source/collections.h"

namespace condor_policy::schedd {

FailedTerm findFailedTerm(const classad::Expr& condition, std::string_view text, const classad::Ad& my,
                          const classad::Ad* target, const classad::Context& context) {
  constexpr std::size_t kLongestTerm = 200;
  constexpr std::size_t kLongestInput = 80;
  constexpr std::size_t kMostInputs = 4;
  const std::vector<classad::Expr> terms = classad::flatten(condition, classad::Op::And);
  const auto valueOf = [&](const classad::Expr& term) {
    return classad::evaluate(term, my, target, context);
  };
  const auto* found = firstThat(terms, [&](const classad::Expr& term) { return valueOf(term).isFalse(); });
  if (found == nullptr)
    found = firstThat(terms, [&](const classad::Expr& term) { return !valueOf(term).isTrue(); });
  const classad::Expr& term = found != nullptr ? *found : condition;

  const classad::Trace trace = classad::trace(term, my, target, context);
  const classad::Value& value = trace.value();
  const bool hasText =
      term.range().end > term.range().begin && term.range().end <= text.size() && !term.hasUnknown();
  const std::string written =
      hasText ? join(splitAny(term.range().of(text), " \t\n"), " ") : classad::unparse(term);
  const std::string result = value.isUnknown()     ? "not known"
                             : value.isUndefined() ? "UNDEFINED"
                             : value.isError()     ? "ERROR"
                                                   : shortenedTo(classad::unparse(value), kLongestInput);
  for (const classad::Step& step : trace.steps) {
    if (value.isUnknown() && step.value.isUnknown() && step.expr.isCall("userMap") && !step.cause.empty())
      return {term, cat(shortenedTo(written, kLongestTerm), " is not known: ", step.cause)};
  }
  std::vector<std::string> inputs;
  for (const classad::Input& input : classad::inputsOf(trace, 0)) {
    if (!value.isUnknown() || input.value.isUnknown())
      inputs.push_back(shortenedTo(classad::describe(input), kLongestInput));
  }
  if (term.kind() == classad::Kind::Attribute && inputs.size() == 1) return {term, inputs.front()};
  if (term.kind() == classad::Kind::Literal) return {term, "it is " + result};
  return {term, cat(shortenedTo(written, kLongestTerm), " is ", result, inputs.empty() ? "" : ", since ",
                    listInWords(inputs, "and", kMostInputs))};
}

Diagnostic whyNotTrue(const pool::Knob& knob, const classad::Expr& test, const classad::Ad& my,
                      const classad::Ad& target, const classad::Context& context) {
  const FailedTerm failed = findFailedTerm(test, knob.expansion().text.str(), my, &target, context);
  return {failed.words, knob.spanOf(failed.term)};
}

classad::Expr withPlainScopes(const classad::Expr& expr, std::string_view my, std::string_view target) {
  return classad::rewrite(expr, [&](const classad::Expr& node) {
    if (node.kind() != classad::Kind::Select) return classad::Expr();
    const bool isMy = node.child(0).isAttribute(my);
    if (!isMy && !node.child(0).isAttribute(target)) return classad::Expr();
    return classad::Expr::attribute(node.name(), isMy ? classad::Scope::My : classad::Scope::Target,
                                    node.range());
  });
}

}  // namespace condor_policy::schedd
