#include "rules/transforms/body_findings.h"

namespace condor_policy::rules {
namespace {

using schedd::Verb;
using Step = schedd::TransformStep;

std::optional<lint::Finding> findLossInName(const TransformBody& body,
                                            const schedd::TransformStatement& statement) {
  const std::string& name = statement.name.str();
  const bool sets =
      statement.verb == Verb::Set || statement.verb == Verb::Default || statement.verb == Verb::EvalSet;
  if (statement.isPattern || statement.name.hasHole() || hasText(name, "$")) return std::nullopt;
  if (statement.nameIsSpoilt && statement.verb != Verb::EvalMacro) {
    const Span span = statement.name.span();
    return lint::Finding{
        .message = cat(statementInWords(statement),
                       sets ? " is not seen by later statements or submit requirements" : " does nothing",
                       ": HTCondor needs a space after the name"),
        .primary = span,
        .fix = lint::Fix::replace({span.file, span.end, span.end}, " ", "add the space"),
        .severity = Severity::Warning};
  }
  if (sets && !schedd::isAttributeName(name)) {
    return lint::Finding{
        .message =
            cat(body.role == BodyRole::JobTransform ? "the schedd refuses" : "the job router cannot submit",
                " a job that reaches this line: '", name, "' cannot be the name of an attribute"),
        .primary = statement.name.span()};
  }
  if (statement.verb == Verb::Delete && !statement.value.empty() && !statement.value.str().starts_with('#')) {
    return lint::Finding{.message = cat("only ", name, " is deleted: DELETE takes one name"),
                         .primary = statement.value.span(),
                         .fix = lint::Fix::advice("write a DELETE for each name, or a /regular expression/"),
                         .severity = Severity::Warning};
  }
  return std::nullopt;
}

std::optional<lint::Finding> findLossInValue(const Step& step) {
  if (malformedMacroIn(step) || undefinedMacroIn(step) != nullptr) return std::nullopt;
  const std::string what = statementInWords(*step.statement);
  if (step.effect == Step::Effect::Skipped) {
    lint::Finding finding{.message = cat(what, " is skipped in silence: ", step.problem.message),
                          .primary = step.problem.span};
    if (step.reach == Step::Reach::Dormant) finding.severity = Severity::Warning;
    if (step.value.text.str() != step.statement->value.str() && !step.value.text.hasHole())
      finding.evidence.push_back("with its macros expanded the value is: " + step.value.text.display());
    return finding;
  }
  if (!step.dropped) return std::nullopt;
  const std::string_view dropped = step.dropped->of(step.value.text.str());
  if (dropped.starts_with('#') || splitAny(dropped, "); \t\n").empty()) return std::nullopt;
  return lint::Finding{
      .message =
          cat("HTCondor silently drops the rest of ", what, ": the expression is complete before this point"),
      .primary = step.value.spanOf(*step.dropped),
      .fix = lint::Fix::advice(dropped.starts_with('=') ? "to compare, write '=='"
                                                        : "check the parentheses and the operators")};
}

void checkLinesOf(lint::RuleContext& context, const TransformBody& body) {
  const schedd::Transform& transform = body.transform();
  for (const Step& step : body.outcome.steps) {
    if (schedd::keywordOf(step.statement->verb).empty()) continue;
    std::optional<lint::Finding> finding = findLossInValue(step);
    if (!finding) finding = findLossInName(body, *step.statement);
    if (finding) addFinding(context, body, *std::move(finding));
  }
  for (const schedd::TransformCondition& condition : transform.conditions) {
    const bool isLast = &condition == transform.condition();
    if ((isLast && !condition.isInsideIf) || transform.isOldForm) continue;
    addFinding(context, body,
               {.message = isLast ? cat("this REQUIREMENTS holds for all of ", body.inWords(),
                                        ": an 'if' around it makes no difference")
                                  : cat("this REQUIREMENTS has no effect: only the last one in ",
                                        body.inWords(), " counts"),
                .primary = condition.text.span(),
                .fix = lint::Fix::advice("write one REQUIREMENTS line, outside any 'if'"),
                .severity = Severity::Warning});
    if (condition.isInsideIf) break;
  }
  if (transform.unreadTail) {
    addFinding(context, body,
               {.message = cat("the rest of ", body.inWords(), " is never read: it ends at ",
                               transform.isOldForm ? "its first ']'" : "its TRANSFORM line"),
                .primary = transform.unreadTail,
                .severity = Severity::Warning});
  }
}

}  // namespace

extern const lint::Rule kTransformLineLost{
    .name = "transform-line-lost",
    .group = &lint::kTransforms,
    .severity = Severity::Error,
    .summary =
        R"(A statement of a transform or a route that HTCondor skips in silence, in whole or in part.)",
    .why = R"(A SET, DEFAULT, EVALSET or EVALMACRO whose value does not parse is passed over, and nothing is
logged. So is a COPY or RENAME to a bad name, and a regular expression that does not compile. EVALSET and EVALMACRO
also drop whatever follows a complete expression, so `A = 1` there is just `A`.

Of several REQUIREMENTS lines only the last counts, even inside an `if` that is false. DELETE takes one name.)",
    .exceptions = R"(A value passes if some job's `$(MY.x)` could make it parse.)",
    .bad = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Memory
JOB_TRANSFORM_Memory @=end
  SET RequestMemory 4 GB
@end
)",
    .good = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Memory
JOB_TRANSFORM_Memory @=end
  SET RequestMemory 4 * 1024
@end
)",
    .upstream = "condor_utils/xform_utils.cpp, `ParseRulesCallback`",
    .checkHost = lint::forEach<TransformBodies, checkLinesOf>,
};

}  // namespace condor_policy::rules
