#include "rules/expressions/site_attributes.h"
#include "rules/transforms/body_findings.h"

namespace condor_policy::rules {
namespace {

using schedd::Verb;

void checkTargetsOfStatements(lint::RuleContext& context, const TransformBody& body) {
  const auto& site = context.shared<SiteAttributes>();
  for (const schedd::TransformStatement& statement : body.transform().statements) {
    const bool namesAttribute =
        !schedd::keywordOf(statement.verb).empty() && statement.verb != Verb::EvalMacro;
    const std::string& name = statement.name.str();
    if (!namesAttribute || statement.isPattern || statement.name.hasHole()) continue;
    const std::optional<std::string> meant = site.nearestInCode(name, *body.daemon);
    // A site's own attribute is often named after a standard one, as OrigMemory or WholeNodes are.
    if (!meant || !site.isStandardOn(facts::Carrier::Job, *meant, body.daemon->version()) ||
        editDistance(name, *meant, 1) > 1 || startsWithIgnoreCase(name, *meant))
      continue;
    addFinding(context, body,
               {.message = cat(statementInWords(statement),
                               " names an attribute that nothing else uses: HTCondor's is ", *meant),
                .primary = statement.name.span(),
                .fix = lint::Fix::rewrite(statement.name.span(), name, *meant)});
  }
}

}  // namespace

extern const lint::Rule kTransformAttributeTypo{
    .name = "transform-attribute-typo",
    .group = &lint::kTransforms,
    .summary = R"(A transform or a route sets, copies or deletes a misspelt standard attribute.)",
    .why = R"(A job may have attributes of any name. `SET RequestMemroy 2048` adds one that nothing reads, and
leaves the request as it was.)",
    .exceptions =
        R"(A name that the host's files use a second time, or that the project file declares, passes.)",
    .bad = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Memory
JOB_TRANSFORM_Memory = DEFAULT RequestMemroy 2048
)",
    .good = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Memory
JOB_TRANSFORM_Memory = DEFAULT RequestMemory 2048
)",
    .checkHost = lint::forEach<TransformBodies, checkTargetsOfStatements>,
};

}  // namespace condor_policy::rules
