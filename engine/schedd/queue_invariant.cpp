#include "engine/schedd/queue_invariant.h"

#include <utility>

#include "engine/classad/pattern.h"
#include "engine/classad/walk.h"
#include "engine/schedd/symbolic_job.h"
#include "engine/source/collections.h"
#include "engine/startd/ad_values.h"

namespace condor_policy::schedd {
namespace {

using classad::Expr;

std::vector<QueueInvariant> invariantsOfRequirements(const SubmitHost& host, const LastingValues& values) {
  // The queue keeps the old name of a renamed attribute, which the requirements did not see.
  NameSet renamed;
  for (const Transform& transform : host.transforms()) {
    for (const TransformStatement& statement : transform.statements) {
      if (statement.verb == Verb::Rename && statement.isPattern) return {};
      if (statement.verb == Verb::Rename || statement.nameIsSpoilt) renamed.insert(statement.name.str());
    }
  }
  std::vector<QueueInvariant> found;
  for (const SubmitRequirement& requirement : host.requirements()) {
    const bool isFirm = requirement.knob->grounds().areFirm() &&
                        host.schedd().knob("SUBMIT_REQUIREMENT_NAMES").grounds().areFirm();
    if (!requirement.test || !isFirm || !isPlainOverJob(requirement.test)) continue;
    bool isAboutLastingJob = true;
    const Expr test = classad::rewrite(requirement.test, [&](const Expr& node) {
      if (node.kind() != classad::Kind::Attribute) return Expr();
      const bool readsSchedd = node.scope() != classad::Scope::Target &&
                               (node.scope() == classad::Scope::My || host.ad().has(node.name()));
      isAboutLastingJob &= !readsSchedd && !renamed.contains(node.name()) && values.lasts(node.name());
      return Expr::attribute(node.name(), classad::Scope::My);
    });
    // Even one that only warns refuses a job for which it is neither true nor false.
    if (isAboutLastingJob)
      found.push_back({requirement.onlyWarns ? startd::isNumberTest(test) : test, requirement.knob});
  }
  return found;
}

}  // namespace

bool UnmodelledEdit::mayChange(std::string_view name) const {
  if (!attribute.empty()) return equalsIgnoreCase(attribute, name);
  if (followed.contains(name)) return false;
  if (statement->verb != Verb::Delete || !statement->isPattern || statement->name.hasHole()) return true;
  const classad::Pattern pattern(statement->name.str(), "i");
  return !pattern.problem() && pattern.match(name, 0, false, classad::kMaxPatternWork / 1000).outcome !=
                                   classad::PatternOutcome::NotFound;
}

QueueModel modelQueue(const SubmitHost& host, const QueueQuestion& question) {
  const pool::Daemon& schedd = host.schedd();
  TransformRun run(schedd, TransformRun::RunSubject::AnyJob);
  std::vector<TransformOutcome> outcomes;
  for (const Transform& transform : host.transforms()) {
    if (!transform.loadError) outcomes.push_back(run.apply(transform));
  }
  LastingValues values{schedd, question.inSlots};
  QueueModel model = followTransforms(outcomes, question.leftToSite, values);
  // With other transforms in the list, or in another order, none of this need be so.
  if (const pool::Knob& list = schedd.knob("JOB_TRANSFORM_NAMES"); !list.grounds().areFirm()) {
    for (const QueueInvariant& invariant : std::exchange(model.invariants, {})) {
      if (!invariant.attribute.empty()) model.edits.push_back({invariant.attribute, invariant.knob});
    }
    model.inEveryJob = {};
    if (!list.isKnown()) model.given.push_back({{}, Expr::unknown(), &list});
  }
  addAll(model.invariants, invariantsOfRequirements(host, values));
  return model;
}

}  // namespace condor_policy::schedd
