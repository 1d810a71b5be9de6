#include "engine/schedd/jobs.h"
#include "rules/transforms/body_findings.h"

namespace condor_policy::rules {
namespace {

// The rules about the text have spoken of a statement that fails for every job.
bool failsForAnyJob(const TransformBodies& bodies, const schedd::TransformStatement& statement) {
  const auto fails = [&statement](const schedd::TransformStep& step) {
    return step.statement == &statement && step.effect != schedd::TransformStep::Effect::Done;
  };
  return std::ranges::any_of(
      bodies, [&](const TransformBody& body) { return std::ranges::any_of(body.outcome.steps, fails); });
}

void checkOrdinaryJob(lint::RuleContext& context, const pool::Host& host) {
  const auto& bodies = context.shared<TransformBodies>(host);
  const schedd::SubmitHost* const submitHost = bodies.submitHost();
  if (submitHost == nullptr) return;
  const pool::Daemon& daemon = submitHost->schedd();
  // A map or a list may well know every real user.
  const classad::Ad job = schedd::plainJob({.owner = std::string(config::kHoleText), .schedd = &daemon});
  const schedd::Arrival arrival = submitHost->receive(job, startd::kDefaultNow);
  if (!arrival.refusal || !arrival.doubts.empty() || !arrival.refusal->cause.span) return;
  lint::Finding finding{.primary = arrival.refusal->cause.span,
                        .restsOn = {&daemon.knob("JOB_TRANSFORM_NAMES"), &daemon.knob("SUBMIT_ATTRS")},
                        .isAboutMissing = true};
  if (const schedd::TransformStep* const failure =
          arrival.transforms.empty() ? nullptr : arrival.transforms.back().failure()) {
    if (failure->statement->verb == schedd::Verb::Error || failsForAnyJob(bodies, *failure->statement))
      return;
    finding.message = "for a job with no attributes of its own, " + arrival.refusal->cause.message;
    finding.fix = lint::Fix::advice("give the missing attribute a default, as in $(MY.Name:0) or Name ?: 0");
  } else if (!arrival.requirements.empty() && arrival.refusal->message.ends_with("non-boolean.")) {
    finding.message = cat("the schedd refuses a job with no attributes of its own, and shows no reason: ",
                          arrival.refusal->cause.message);
    finding.evidence = {"the user sees: " + arrival.refusal->message};
    finding.fix = lint::Fix::advice("make it true or false for such a job, with ?: or =?=");
    finding.restsOn.push_back(arrival.requirements.back().requirement->knob);
  } else {
    return;
  }
  context.add(std::move(finding));
}

}  // namespace

extern const lint::Rule kOrdinaryJobRefused{
    .name = "ordinary-job-refused",
    .group = &lint::kTransforms,
    .summary =
        R"(A transform fails, or a submit requirement is UNDEFINED, for a job with no attributes of its own.)",
    .why = R"(The plainest job, `executable = job` and `queue`, is taken through the transforms and the submit
requirements. Where it lacks an attribute, `$INT(MY.Name)` makes the schedd exit and `if $(test)` fails the
transform. A submit requirement that is neither true nor false refuses the job even if it is only a warning, and its
`_REASON` is not shown.)",
    .exceptions = R"(A refusal by `error :` or by a requirement that is false is taken as meant.)",
    .bad = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Long
JOB_TRANSFORM_Long @=end
  EVALMACRO long WallHours > 24
  if $(long)
    SET IsLong true
  endif
@end
)",
    .good = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Long
JOB_TRANSFORM_Long @=end
  EVALMACRO long (WallHours ?: 0) > 24
  if $(long)
    SET IsLong true
  endif
@end
)",
    .upstream = "condor_schedd.V6/schedd.cpp, `checkSubmitRequirements`",
    .checkHost = checkOrdinaryJob,
};

}  // namespace condor_policy::rules
