#include "engine/classad/walk.h"
#include "engine/schedd/jobs.h"
#include "rules/transforms/body_findings.h"

namespace condor_policy::rules {
namespace {

// The slot attribute that condor_submit would have tested, had the job come with this one. A slot tests
// cores, memory and disk itself.
std::optional<std::string> slotAttributeFor(const std::string& attribute, const classad::Expr& value,
                                            const pool::Pool& pool) {
  if (equalsIgnoreCase(attribute, "WantDocker") && value.literal().isTrue()) return "HasDocker";
  if (equalsIgnoreCase(attribute, "WantContainer") && value.literal().isTrue()) return "HasContainer";
  constexpr std::string_view kRequest = "Request";
  if (!startsWithIgnoreCase(attribute, kRequest) || !(value.literal().toNumber() > 0.0)) return std::nullopt;
  const std::string resource = attribute.substr(kRequest.size());
  const auto hasIt = [&resource](const pool::Daemon* startd) {
    return startd->knob("MACHINE_RESOURCE_" + resource).isSet();
  };
  const bool isResource = equalsIgnoreCase(resource, "GPUs") ||
                          std::ranges::any_of(pool.daemons(pool::DaemonKind::Startd), hasIt);
  return isResource ? std::optional(resource) : std::nullopt;
}

void checkLateRequests(lint::RuleContext& context, const pool::Host& host) {
  const auto& bodies = context.shared<TransformBodies>(host);
  for (const TransformBody& body : bodies) {
    if (body.role != BodyRole::JobTransform || body.isUnlisted ||
        bodies.attributesSet().contains("Requirements"))
      continue;
    const schedd::TransformCondition* const condition = body.transform().condition();
    for (const schedd::TransformStep& step : body.outcome.steps) {
      const schedd::TransformStatement& statement = *step.statement;
      const std::string& name = statement.name.str();
      if (!step.expr || statement.verb == schedd::Verb::EvalMacro ||
          step.reach == schedd::TransformStep::Reach::Dormant)
        continue;
      const std::optional<std::string> tested = slotAttributeFor(name, step.expr, context.pool());
      if (!tested || containsIgnoreCase(body.daemon->knob("APPEND_REQUIREMENTS").text(), *tested)) continue;
      // A job that already asked for some has the clause.
      const bool mayHaveAsked = condition != nullptr && containsIgnoreCase(condition->text.str(), name) &&
                                !containsIgnoreCase(condition->text.str(), "undefined");
      const bool isUnderIf = std::any_of(
          body.outcome.steps.data(), &step,
          [](const schedd::TransformStep& one) { return one.statement->verb == schedd::Verb::If; });
      if (mayHaveAsked || isUnderIf) continue;
      addFinding(context, body,
                 {.message = cat("a job that gets ", name, " here may be matched to a machine without ",
                                 *tested, ": condor_submit has already written its Requirements"),
                  .primary = statement.name.span(),
                  .fix = lint::Fix::advice(cat("add SET Requirements ($(MY.Requirements)) && TARGET.",
                                               *tested, tested->starts_with("Has") ? "" : " >= " + name))});
    }
  }
}

}  // namespace

extern const lint::Rule kRequestAfterRequirements{
    .name = "request-after-requirements",
    .group = &lint::kTransforms,
    .summary = R"(A job transform adds a request that the job's Requirements do not test.)",
    .why = R"(condor_submit adds a clause to Requirements for each resource that the job asks for, and for a
container. Transforms run afterwards, and nothing writes Requirements again. A machine that has no GPUs does not
look at RequestGPUs, so the job can start there without any.)",
    .exceptions =
        R"(It is silent if any transform sets Requirements, or if the transform is for jobs that already
have the request. Cores, memory and disk pass, since each slot tests those itself.)",
    .bad = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Gpu
JOB_TRANSFORM_Gpu @=end
  REQUIREMENTS WantGpuLab
  DEFAULT RequestGPUs 1
@end
)",
    .good = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Gpu
JOB_TRANSFORM_Gpu @=end
  REQUIREMENTS WantGpuLab
  DEFAULT RequestGPUs 1
  SET Requirements ($(MY.Requirements)) && TARGET.GPUs >= RequestGPUs
@end
)",
    .upstream = "condor_utils/submit_utils.cpp, `SetRequirements`",
    .checkHost = checkLateRequests,
};

}  // namespace condor_policy::rules
