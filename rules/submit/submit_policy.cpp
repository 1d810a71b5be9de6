#include "engine/classad/evaluate.h"
#include "engine/classad/walk.h"
#include "rules/expressions/code_expressions.h"
#include "rules/expressions/site_attributes.h"
#include "rules/expressions/submit_reading.h"

namespace condor_policy::rules {
namespace {

bool isJobPolicy(std::string_view command) {
  return matchesAnyWildcard(command, {"periodic_*", "on_exit_*", "retry_until"}) &&
         !matchesAnyWildcard(command, {"*_reason", "*_subcode"});
}

// The policy itself allows for the attribute's absence.
bool isGuarded(const classad::Expr& policy, std::string_view name) {
  return classad::hasNode(policy, [name](const classad::Expr& node) {
    const bool tests = node.isCall("isUndefined") || node.op() == classad::Op::Elvis ||
                       node.op() == classad::Op::Is || node.op() == classad::Op::IsNot;
    return tests && std::ranges::any_of(node.children(), [name](const classad::Expr& child) {
             return classad::stripParentheses(child).isAttribute(name);
           });
  });
}

void checkAttributesRead(lint::RuleContext& context, const ExpressionKnob& where,
                         const SubmitReading& reading) {
  const auto& site = context.shared<SiteAttributes>();
  const CondorVersion version = where.daemon->version();
  std::vector<std::string> own;
  for (const schedd::SubmitLine& line : reading.survey().lines) {
    if (startsWithIgnoreCase(line.name.text, "MY.")) own.push_back(line.name.text.substr(3));
  }
  for (const classad::Expr& reference : ownReferences(where.knob->expr())) {
    const std::string name(reference.name());
    const std::optional<facts::Attribute>& standard = site.standard(name, version);
    const bool isSlots = standard && standard->sides == std::vector{facts::Carrier::Slot} &&
                         !equalsIgnoreCase(name, "CurrentTime");
    if ((standard && !isSlots) || reading.attributes().contains(name) ||
        site.isGiven(name, facts::Carrier::Job))
      continue;
    // The job, or its match, adds these as it runs. A misspelt standard name has a rule of its own.
    if (matchesAnyWildcard(name, {"Chirp*", "MachineAttr*", "MATCH_*", "null", "defined"}) ||
        isGuarded(where.knob->expr(), name) || reference.scope() == classad::Scope::Target ||
        site.nearestStandard(name, version))
      continue;
    std::optional<std::string> meant = closestName(name, own);
    for (const std::string& other : own) {
      if (!meant && (startsWithIgnoreCase(name, other) || startsWithIgnoreCase(other, name))) meant = other;
    }
    const bool isMacro = std::ranges::any_of(reading.survey().lines, [&name](const schedd::SubmitLine& line) {
      return equalsIgnoreCase(line.name.text, name);
    });
    if (isMacro) meant = cat("$(", name, ")");
    where.report(context, reference,
                 {.message = cat(name, " is always UNDEFINED in ", where.knob->name(), ": ",
                                 isSlots ? "only slots have it, and the policy sees just the job"
                                         : "nothing gives the job that attribute"),
                  .fix = meant ? where.rewrite(reference.range(), *meant)
                               : lint::Fix::advice(isSlots ? "use an attribute of the job"
                                                           : cat("add +", name, " = ..."))});
  }
}

bool readsAny(const classad::Expr& policy, const std::vector<std::string>& names) {
  const auto isOne = [&names](const std::string& name) { return matchesAnyWildcard(name, names); };
  return policy && (policy.hasUnknown() || std::ranges::any_of(classad::referencedNames(policy), isOne));
}

std::optional<lint::Finding> findLoop(const classad::Ad& job) {
  static const std::vector<std::string> bounds = {"Num*",         "JobRunCount",         "QDate",
                                                  "JobStartDate", "RemoteWallClockTime", "Cumulative*"};
  const classad::Expr release = job.find("PeriodicRelease");
  if (!release || readsAny(release, bounds) ||
      readsAny(release, {"HoldReason*", "Exit*", "Request*", "Memory*"}) ||
      readsAny(job.find("PeriodicRemove"), bounds))
    return std::nullopt;
  const auto canHold = [&job](const char* name) {
    return job.has(name) && !job.find(name).literal().isFalse() && !readsAny(job.find(name), bounds);
  };
  if (!canHold("PeriodicHold") && !canHold("OnExitHold")) return std::nullopt;
  // A week after the hold, which is past any delay.
  constexpr std::int64_t kWeek = std::int64_t{7} * 24 * 3600;
  const classad::Ad held = job.with("JobStatus", classad::Value::integer(5));
  if (!classad::evaluate(release, held, nullptr, {.now = startd::kDefaultNow + kWeek}).isTrue())
    return std::nullopt;
  return lint::Finding{
      .message = cat("a job that ", canHold("PeriodicHold") ? "periodic_hold" : "on_exit_hold",
                     " holds is released again, for ever: periodic_release counts no attempts"),
      .fix = lint::Fix::advice("add a limit, such as && NumJobStarts < 5")};
}

void checkJobPolicies(lint::RuleContext& context, const SourceFile& file) {
  const auto& reading = context.shared<SubmitReading>(file);
  for (const ExpressionKnob& where : context.shared<CodeExpressions>(file)) {
    if (isJobPolicy(where.knob->name())) checkAttributesRead(context, where, reading);
  }
  for (const SubmitExpression& written : reading.expressions()) {
    const classad::Ad& job = written.job->ad;
    std::optional<lint::Finding> finding =
        equalsIgnoreCase(written.command, "periodic_release") ? findLoop(job) : std::nullopt;
    for (const auto& [command, attribute, effect] :
         {std::tuple("periodic_remove", "PeriodicRemove", "removed"),
          std::tuple("periodic_hold", "PeriodicHold", "held")}) {
      if (equalsIgnoreCase(written.command, command) &&
          classad::evaluateAttribute(attribute, job, nullptr, {.now = startd::kDefaultNow}).isTrue())
        finding = {.message = cat("the job is ", effect, " at once: ", command,
                                  " is true as soon as it is submitted")};
    }
    if (!finding) continue;
    finding->primary = written.text.span();
    context.add(*std::move(finding));
  }
}

}  // namespace

extern const lint::Rule kSubmitPolicy{
    .name = "submit-policy",
    .group = &lint::kSubmit,
    .summary = R"(A `periodic_*` or `on_exit_*` policy that is UNDEFINED, acts at once, or loops.)",
    .why =
        R"(A job's policy sees only the job's own ad. A name that nothing sets there, be it a slot's attribute or
one of the file's macros, is UNDEFINED, and the policy never acts. A `periodic_release` that counts no attempts undoes
each hold of the job's own policy, for ever.)",
    .exceptions =
        R"(An attribute passes if the policy tests for its absence, or if the pool's config or the project
file gives it to jobs.)",
    .bad = R"(# submit: job
executable = run.sh
+Limit = 3600
periodic_remove = RemoteWallClockTime > LimitSeconds
queue
)",
    .good = R"(# submit: job
executable = run.sh
+Limit = 3600
periodic_remove = RemoteWallClockTime > Limit
queue
)",
    .upstream = "condor_utils/user_job_policy.cpp",
    .checkSubmitFile = checkJobPolicies,
};

}  // namespace condor_policy::rules
