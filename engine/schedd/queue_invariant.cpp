#include "engine/schedd/queue_invariant.h"

#include <algorithm>
#include <set>

#include "engine/classad/walk.h"
#include "engine/facts/attributes.h"

namespace condor_policy::schedd {
namespace {

using classad::Expr;

// The site's own attributes, and those of HTCondor's that stay as they were submitted.
bool staysAsSubmitted(std::string_view name, CondorVersion version) {
  // The daemons write these while a job runs, though not all are in the table of attributes.
  if (matchesAnyWildcard(name, {"NegotiatorMatchExpr*", "MATCH_*", "MachineAttr*", "*Provisioned", "*Usage",
                                "Network*", "JobCheckpoint*", "Cumulative*", "Recent*"}))
    return false;
  // These are names of scopes.
  if (matchesAnyWildcard(name, {"other", "my", "target", "self", "parent", "root"})) return false;
  return !facts::findAttribute(name, version) ||
         matchesAnyWildcard(name, {"Owner", "User", "JobUniverse", "Request*", "Acct*", "AccountingGroup",
                                   "Want*", "ProjectName", "NiceUser"});
}

// Nothing but operators, the job's lasting attributes, and the functions that only look at them.
bool isAboutLastingJob(const Expr& test, const NameSet& changed, CondorVersion version) {
  bool isPlain = !test.hasUnknown();
  classad::forEachNode(test, [&](const Expr& node) {
    if (node.kind() == classad::Kind::Call)
      isPlain &= matchesAnyWildcard(node.name(), {"ifThenElse", "is*", "member"});
    if (node.kind() == classad::Kind::Attribute)
      isPlain &= !changed.contains(node.name()) && staysAsSubmitted(node.name(), version);
    isPlain &= node.kind() != classad::Kind::Select && node.kind() != classad::Kind::Record;
  });
  return isPlain;
}

// From the last statement back, so that `changed` holds what later ones may touch. False if that may be
// anything.
bool addConstantsOf(const TransformOutcome& outcome, CondorVersion version, NameSet& changed,
                    std::vector<QueueInvariant>& found) {
  const Transform& transform = *outcome.transform;
  std::vector<Expr> constants;
  int depth = 0;
  for (auto statement = transform.statements.rbegin(); statement != transform.statements.rend();
       ++statement) {
    const Verb verb = statement->verb;
    depth += verb == Verb::Endif ? 1 : verb == Verb::If ? -1 : 0;
    if (verb == Verb::Unreadable || verb == Verb::Stop || statement->isPattern || statement->name.hasHole())
      return false;
    if (keywordOf(verb).empty() || verb == Verb::EvalMacro) continue;
    if (verb == Verb::Copy || verb == Verb::Rename) {
      if (!isAttributeName(statement->value.str())) return false;
      changed.insert(statement->value.str());
    }
    const std::string& name = statement->name.str();
    if (verb == Verb::Copy || !changed.insert(name).second || depth > 0 ||
        (verb != Verb::Set && verb != Verb::EvalSet))
      continue;
    const auto step = std::find_if(outcome.steps.begin(), outcome.steps.end(),
                                   [&](const TransformStep& one) { return one.statement == &*statement; });
    if (step == outcome.steps.end() || step->edits.empty() || !step->value.grounds.areFirm() ||
        !staysAsSubmitted(name, version))
      continue;
    const Expr& value = step->edits.front().after;
    // $$(Name) is filled in from the slot when the job starts.
    const bool isFilledIn = value.literal().toString().value_or("").find("$$(") != std::string::npos;
    if (value.kind() == classad::Kind::Literal && !isFilledIn)
      constants.push_back(Expr::binary(classad::Op::Is, Expr::attribute(name, classad::Scope::My), value));
  }
  const TransformCondition* const condition = transform.condition();
  if (constants.empty() || (condition != nullptr && !isAboutLastingJob(condition->expr, changed, version)))
    return true;
  Expr invariant = classad::chain(classad::Op::And, constants);
  if (condition != nullptr) {
    const Expr isPassedOver =
        Expr::binary(classad::Op::IsNot, condition->expr, Expr::literal(classad::Value::boolean(true)));
    invariant = Expr::binary(classad::Op::Or, isPassedOver, invariant);
  }
  if (transform.grounds.areFirm()) found.push_back({invariant, transform.knob});
  return true;
}

}  // namespace

std::vector<QueueInvariant> queueInvariants(const SubmitHost& host) {
  const pool::Daemon& schedd = host.schedd();
  const CondorVersion version = schedd.version();
  std::vector<QueueInvariant> found;
  TransformRun run(schedd, TransformRun::Subject::AnyJob);
  std::vector<TransformOutcome> outcomes;
  for (const Transform& transform : host.transforms()) {
    if (!transform.loadError) outcomes.push_back(run.apply(transform));
  }
  NameSet changed;
  const bool isListed = schedd.knob("JOB_TRANSFORM_NAMES").grounds().areFirm();
  for (auto outcome = outcomes.rbegin(); isListed && outcome != outcomes.rend(); ++outcome) {
    if (!addConstantsOf(*outcome, version, changed, found)) break;
  }

  // The queue keeps the old name of a renamed attribute, which the requirements did not see.
  NameSet renamed;
  for (const Transform& transform : host.transforms()) {
    for (const TransformStatement& statement : transform.statements) {
      if (statement.verb == Verb::Rename && statement.isPattern) return found;
      if (statement.verb == Verb::Rename || statement.nameIsSpoilt) renamed.insert(statement.name.str());
    }
  }
  for (const SubmitRequirement& requirement : host.requirements()) {
    const bool isFirm =
        requirement.knob->grounds().areFirm() && schedd.knob("SUBMIT_REQUIREMENT_NAMES").grounds().areFirm();
    if (!requirement.test || requirement.onlyWarns || !isFirm ||
        !isAboutLastingJob(requirement.test, renamed, version))
      continue;
    bool readsSchedd = false;
    const Expr test = classad::rewrite(requirement.test, [&](const Expr& node) {
      if (node.kind() != classad::Kind::Attribute) return Expr();
      readsSchedd |= node.scope() != classad::Scope::Target &&
                     (node.scope() == classad::Scope::My || host.ad().has(node.name()));
      return Expr::attribute(node.name(), classad::Scope::My);
    });
    if (!readsSchedd) found.push_back({test, requirement.knob});
  }
  return found;
}

}  // namespace condor_policy::schedd
