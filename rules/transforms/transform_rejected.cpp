#include "rules/transforms/body_findings.h"

namespace condor_policy::rules {
namespace {

using Step = schedd::TransformStep;

std::string effectOfNotLoading(const TransformBody& body) {
  if (body.role == BodyRole::RouterTransform)
    return "the job router routes no job, since it cannot load " + body.inWords();
  return cat(body.role == BodyRole::Route ? "the job router" : "the schedd", " ignores ", body.inWords());
}

std::string effectOfFailing(const TransformBody& body, const Step& step) {
  const bool isSchedd = body.role == BodyRole::JobTransform;
  if (step.effect == Step::Effect::Fatal)
    return cat(isSchedd ? "the schedd" : "the job router", " exits or hangs when a job reaches this line of ",
               body.inWords());
  const bool isForAll = step.statement->verb == schedd::Verb::Misnested;
  return cat(isSchedd ? "the schedd refuses " : "the job router cannot route ",
             step.effect == Step::Effect::MayFail ? "some jobs that reach " : "a job that reaches ",
             isForAll ? "" : "this line of ", body.inWords());
}

std::optional<lint::Fix> fixFor(const Step& step) {
  const schedd::TransformStatement& statement = *step.statement;
  if (statement.replacement) return lint::Fix::replace(step.problem.span, *statement.replacement);
  const bool isCondition = statement.verb == schedd::Verb::If || statement.verb == schedd::Verb::Elif;
  if (isCondition)
    return lint::Fix::advice(
        "put the test in a macro first, as in 'EVALMACRO big RequestCpus > 4', and write 'if $(big)'");
  return std::nullopt;
}

bool isFailure(const TransformBody& body, const Step& step) {
  const schedd::Verb verb = step.statement->verb;
  if (verb == schedd::Verb::Invalid || verb == schedd::Verb::Misnested) return true;
  // An `error` line is meant. A macro that is missing or malformed has a rule of its own.
  if (verb == schedd::Verb::Error || malformedMacroIn(step) || undefinedMacroIn(step) != nullptr)
    return false;
  if (step.effect == Step::Effect::Fatal)
    return step.reach != Step::Reach::Dormant && !body.mayHaveUnseenDefaults();
  const bool isCondition = verb == schedd::Verb::If || verb == schedd::Verb::Elif;
  return step.effect == Step::Effect::Fails ||
         (step.effect == Step::Effect::MayFail && isCondition && step.value.failures.empty());
}

// The rules about upgrades speak of the old form where it is gone, and another rule of `Requirements = ...`.
std::optional<Diagnostic> loadProblemOf(const TransformBody& body) {
  const schedd::Transform& transform = body.transform();
  const CondorVersion removed =
      body.role == BodyRole::JobTransform ? schedd::kOldTransformsRemoved : schedd::kOldRoutesRemoved;
  if (transform.isOldForm && body.daemon->version() >= removed) return std::nullopt;
  if (body.route == nullptr || transform.loadError) return transform.loadError;
  const bool lacksCondition = body.route->problem && body.route->problem->span == body.route->span;
  if (lacksCondition && (assignsRequirements(transform) || body.mayHaveUnseenDefaults())) return std::nullopt;
  return body.route->problem;
}

void checkBodyLoads(lint::RuleContext& context, const TransformBody& body) {
  const std::optional<Diagnostic> load = loadProblemOf(body);
  const std::vector<Step>& steps = body.outcome.steps;
  if (load) {
    const Step* const same =
        firstThat(steps, [&load](const Step& step) { return step.problem.span == load->span; });
    addFinding(context, body,
               {.message = cat(effectOfNotLoading(body), ": ", load->message),
                .primary = load->span,
                .fix = same != nullptr ? fixFor(*same) : std::nullopt});
  }
  // A misspelt `if` or `endif` leaves its other half alone, which is no second fault.
  const bool hasMisspelling = std::ranges::any_of(
      steps, [](const Step& step) { return step.statement->verb == schedd::Verb::Invalid; });
  for (const Step& step : steps) {
    if (!isFailure(body, step) || (load && load->span == step.problem.span)) continue;
    if (hasMisspelling && step.statement->verb == schedd::Verb::Misnested) continue;
    const bool isSure = step.effect != Step::Effect::MayFail && step.reach != Step::Reach::Dormant;
    addFinding(context, body,
               {.message = cat(effectOfFailing(body, step), ": ", step.problem.message),
                .primary = step.problem.span,
                .fix = fixFor(step),
                .severity = isSure ? Severity::Error : Severity::Warning});
  }
}

}  // namespace

extern const lint::Rule kTransformRejected{
    .name = "transform-rejected",
    .group = &lint::kTransforms,
    .severity = Severity::Error,
    .summary = R"(Text in a transform or a route that HTCondor will not load, fails on or dies on.)",
    .why =
        R"(A REQUIREMENTS line or a `[ ... ]` form that does not parse makes the schedd log one line and run
without the transform. An unknown keyword, a missing argument or a bad `if` is found only when a job reaches it, and
then the submission is refused. `$INT()` of what is no number makes the daemon exit.

An `if` can test `defined`, `version`, a number or a truth value. On any other expression it works while that is
true, and fails the transform when it is false.

The job router ignores a faulty route. If it cannot load a pre-route or post-route transform, it routes nothing.)",
    .exceptions =
        R"(`error :` is taken as meant. Lines under `if false` or another release's `if version` pass.)",
    .bad = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Tag
JOB_TRANSFORM_Tag @=end
  SETT Site "north"
@end
)",
    .good = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Tag
JOB_TRANSFORM_Tag @=end
  SET Site "north"
@end
)",
    .upstream = "condor_utils/xform_utils.cpp, `ParseRulesCallback`",
    .checkHost = lint::forEach<TransformBodies, checkBodyLoads>,
};

}  // namespace condor_policy::rules
