#include <algorithm>

#include "engine/classad/walk.h"
#include "engine/solve/solve.h"
#include "rules/transforms/body_findings.h"

namespace condor_policy::rules {
namespace {

// Other rules name the cause of these.
bool hasPlainerFault(const classad::Expr& condition) {
  bool found = false;
  classad::forEachNode(condition, [&found](const classad::Expr& node) {
    found |= node.kind() == classad::Kind::Call
                 ? node.function() == nullptr || node.isCall("userMap")
                 : node.kind() == classad::Kind::Attribute && node.scope() == classad::Scope::Target;
  });
  return found;
}

void checkTransformsApply(lint::RuleContext& context, const pool::Host& host) {
  for (const TransformBody& body : context.shared<TransformBodies>(host)) {
    const schedd::TransformCondition* const condition = body.transform().condition();
    if (condition == nullptr || body.isUnlisted || condition->expr.hasUnknown() ||
        hasPlainerFault(condition->expr))
      continue;
    // `false`, or `false && ...`, switches it off on purpose.
    const std::vector<classad::Expr> terms = classad::flatten(condition->expr, classad::Op::And);
    if (std::any_of(terms.begin(), terms.end(), [](const classad::Expr& term) {
          return term.kind() == classad::Kind::Literal && term.literal().isFalse();
        }))
      continue;
    // A job on its way in may lack what every queued job has, or have it of another type.
    bool testsPresence = false;
    classad::forEachNode(condition->expr, [&](const classad::Expr& node) {
      testsPresence |= (node.kind() == classad::Kind::Literal && node.literal().isUndefined()) ||
                       node.isAttribute("null") ||
                       (node.kind() == classad::Kind::Call && startsWithIgnoreCase(node.name(), "is"));
    });
    if (testsPresence || !solve::neverTrue(condition->expr, {.my = solve::anyJob(),
                                                             .options = {.version = body.daemon->version()}}))
      continue;
    addFinding(context, body,
               {.message = cat(body.inWords(), " never applies: no job can meet its REQUIREMENTS"),
                .primary = condition->text.span()});
  }
}

}  // namespace

extern const lint::Rule kTransformNeverApplies{
    .name = "transform-never-applies",
    .group = &lint::kTransforms,
    .severity = Severity::Warning,
    .summary = R"(No job can meet the REQUIREMENTS of a transform or a route.)",
    .why =
        R"(A transform or a route applies only when its REQUIREMENTS are true for the job. Terms that contradict
each other, or a comparison that no value of the attribute can pass, leave it without effect and nothing is logged.)",
    .exceptions = R"(It needs a proof. `REQUIREMENTS false` is taken as a switch.)",
    .bad = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Local
JOB_TRANSFORM_Local @=end
  REQUIREMENTS JobUniverse == 7 && JobUniverse == 12
  SET IsLocal true
@end
)",
    .good = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Local
JOB_TRANSFORM_Local @=end
  REQUIREMENTS JobUniverse == 7 || JobUniverse == 12
  SET IsLocal true
@end
)",
    .upstream = "condor_utils/xform_utils.cpp, `MacroStreamXFormSource::matches`",
    .checkHost = checkTransformsApply,
};

}  // namespace condor_policy::rules
