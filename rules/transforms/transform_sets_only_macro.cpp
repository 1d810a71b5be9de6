#include "engine/facts/attributes.h"
#include "rules/transforms/body_findings.h"

namespace condor_policy::rules {
namespace {

// The macros that the job router reads from a route.
const std::vector<std::string>& routeSettings() {
  static const std::vector<std::string> names = {"MaxJobs",
                                                 "MaxIdleJobs",
                                                 "FailureRateThreshold",
                                                 "JobFailureTest",
                                                 "JobShouldBeSandboxed",
                                                 "EditJobInPlace",
                                                 "UseSharedX509UserProxy",
                                                 "SharedX509UserProxy",
                                                 "SendIDTokens",
                                                 "TargetUniverse",
                                                 "GridResource",
                                                 "OverrideRoutingEntry"};
  return names;
}

lint::Finding asFinding(const schedd::TransformStatement& statement, const std::string& effect,
                        const std::string& keywordForm) {
  const std::string& line = statement.line.str();
  // The name and the '=' after it.
  const config::TracedText head = statement.line.slice({0, line.find('=') + 1});
  const bool needsSpace = !isSpace(line[std::min(head.size(), line.size() - 1)]);
  lint::Fix fix = lint::Fix::rewrite(head.span(), head.str(), keywordForm + (needsSpace ? " " : ""),
                                     cat("write '", keywordForm, " ...', with no '='"));
  if (hasText(line, "@=")) fix.edits.clear();
  return {.message = cat(effect, ": with '=' this line only sets a macro"),
          .primary = statement.name.span(),
          .fix = std::move(fix)};
}

std::optional<lint::Finding> judgeOldMember(const TransformBody& body,
                                            const schedd::TransformStatement& statement) {
  const std::string& name = statement.name.str();
  std::optional<std::string> meant = closestName(name, {"Requirements"});
  for (const std::string_view prefix : {"evalset_", "set_eval_", "eval_"}) {
    if (!meant && startsWithIgnoreCase(name, prefix)) meant = "eval_set_" + name.substr(prefix.size());
  }
  if (!meant) return std::nullopt;
  return lint::Finding{
      .message = cat(name, " does nothing in ", body.inWords(), "; did you mean ", *meant, "?"),
      .primary = statement.span()};
}

std::optional<lint::Finding> judgeAssignment(const TransformBody& body,
                                             const schedd::TransformStatement& statement) {
  const std::string& name = statement.name.str();
  const bool isRoute = body.role == BodyRole::Route;
  if (equalsIgnoreCase(name, "Requirements") && body.transform().condition() == nullptr)
    return asFinding(statement,
                     body.inWords() + (isRoute ? " has no test of its own" : " applies to every job"),
                     "REQUIREMENTS");
  if (equalsIgnoreCase(name, "Universe") && isRoute)
    return asFinding(statement, body.inWords() + " is not given this universe", "UNIVERSE");
  for (const auto& [prefix, keyword] : {std::pair("+", "SET"), std::pair("MY.", "SET"),
                                        std::pair("set_", "SET"), std::pair("eval_set_", "EVALSET")}) {
    if (!startsWithIgnoreCase(name, prefix)) continue;
    const std::string attribute = name.substr(std::string_view(prefix).size());
    return asFinding(statement, attribute + " is not set in the job", cat(keyword, ' ', attribute));
  }
  if (body.role != BodyRole::JobTransform && matchesAnyWildcard(name, routeSettings())) return std::nullopt;
  if (const std::optional<std::string> meant = isRoute ? closestName(name, routeSettings()) : std::nullopt) {
    return lint::Finding{
        .message = cat(name, " has no effect on ", body.inWords(), "; did you mean ", *meant, "?"),
        .primary = statement.name.span(),
        .fix = lint::Fix::rewrite(statement.name.span(), name, *meant)};
  }
  // In lower case it is more likely a macro that happens to share an attribute's name.
  const std::optional<facts::Attribute> standard = facts::findAttribute(name, body.daemon->version());
  if (!standard || !standard->isOn(facts::Carrier::Job) || standard->isPattern() || name == toLower(name))
    return std::nullopt;
  return asFinding(statement, name + " is not set in the job", "SET " + name);
}

void checkAssignments(lint::RuleContext& context, const pool::Host& host) {
  const auto& bodies = context.shared<TransformBodies>(host);
  for (const TransformBody& body : bodies) {
    for (const schedd::TransformStatement& statement : body.transform().statements) {
      const std::string& name = statement.name.str();
      if (statement.verb != schedd::Verb::Assign || statement.name.hasHole()) continue;
      if (bodies.macrosRead().contains(name.starts_with('+') ? "MY." + name.substr(1) : name)) continue;
      std::optional<lint::Finding> finding =
          body.transform().isOldForm ? judgeOldMember(body, statement) : judgeAssignment(body, statement);
      if (finding) addFinding(context, body, *std::move(finding));
    }
  }
}

}  // namespace

extern const lint::Rule kTransformSetsOnlyMacro{
    .name = "transform-sets-only-macro",
    .group = &lint::kTransforms,
    .summary = R"(A line of a transform or a route is written as an assignment, and so only sets a macro.)",
    .why =
        R"(In a transform `NAME = value` always sets a temporary macro. `Requirements = ...` therefore tests
nothing, and `RequestMemory = 2048`, `+Project = "x"` and the old form's `set_Project = "x"` change no job. A misspelt
setting of a route, such as `MaxIdelJobs`, passes in the same way.)",
    .exceptions =
        R"(A macro that any transform or route reads passes, and so do a route's own settings, such as
`GridResource` and `MaxJobs`.)",
    .bad = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Gpu
JOB_TRANSFORM_Gpu @=end
  Requirements = RequestGpus > 0
  SET WantGpuPool true
@end
)",
    .good = R"(use ROLE : Submit
JOB_TRANSFORM_NAMES = Gpu
JOB_TRANSFORM_Gpu @=end
  REQUIREMENTS RequestGpus > 0
  SET WantGpuPool true
@end
)",
    .upstream = "condor_utils/xform_utils.cpp, `is_xform_statement`",
    .checkHost = checkAssignments,
};

}  // namespace condor_policy::rules
