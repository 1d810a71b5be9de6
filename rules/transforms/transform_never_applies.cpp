#include "engine/classad/walk.h"
#include "engine/solve/solve.h"
#include "rules/transforms/body_findings.h"

namespace condor_policy::rules {
namespace {

// Other rules name the cause of these.
bool isPlainerFault(const classad::Expr& node) {
  if (node.kind() == classad::Kind::Call) return node.function() == nullptr || node.isCall("userMap");
  return node.kind() == classad::Kind::Attribute && node.scope() == classad::Scope::Target;
}

// `false`, or `false && ...`, switches it off on purpose.
bool isSwitch(const classad::Expr& term) {
  return term.kind() == classad::Kind::Literal && term.literal().isFalse();
}

// A job on its way in may lack what every queued job has, or have it of another type.
bool testsPresence(const classad::Expr& node) {
  return (node.kind() == classad::Kind::Literal && node.literal().isUndefined()) ||
         node.isAttribute("null") ||
         (node.kind() == classad::Kind::Call && startsWithIgnoreCase(node.name(), "is"));
}

void checkTransformApplies(lint::RuleContext& context, const TransformBody& body) {
  const schedd::TransformCondition* const condition = body.transform().condition();
  if (condition == nullptr || body.isUnlisted) return;
  const classad::Expr& test = condition->expr;
  if (test.hasUnknown() || classad::hasNode(test, isPlainerFault) || classad::hasNode(test, testsPresence) ||
      std::ranges::any_of(classad::flatten(test, classad::Op::And), isSwitch))
    return;
  if (!solve::neverTrue(test, {.my = solve::anyJob(), .options = {.version = body.daemon->version()}}))
    return;
  addFinding(context, body,
             {.message = cat(body.inWords(), " never applies: no job can meet its REQUIREMENTS"),
              .primary = condition->text.span()});
}

}  // namespace

extern const lint::Rule kTransformNeverApplies{
    .name = "transform-never-applies",
    .group = &lint::kTransforms,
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
    .checkHost = lint::forEach<TransformBodies, checkTransformApplies>,
};

}  // namespace condor_policy::rules
