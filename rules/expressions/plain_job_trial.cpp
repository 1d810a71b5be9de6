#include "rules/expressions/plain_job_trial.h"

#include "engine/schedd/jobs.h"
#include "engine/solve/solve.h"

namespace condor_policy::rules {
namespace {

std::optional<std::string> missingIn(const classad::Trace& steps) {
  if (!steps.value().isUndefined()) return std::nullopt;
  for (const classad::DecidingTerm& term : decidingTerms(steps)) {
    const classad::Expr& origin = steps.steps[term.step].expr;
    if (term.reason == classad::Reason::Missing && origin.kind() == classad::Kind::Attribute)
      return std::string(origin.name());
  }
  return std::nullopt;
}

}  // namespace

PlainJobTrial::PlainJobTrial(lint::RuleContext& context, const ExpressionKnob& where)
    : where_(where),
      site_(context.shared<SiteAttributes>(context.pool())),
      lists_(context.shared<AttributeLists>(where.daemon->host())),
      context_{.now = startd::kDefaultNow, .version = where.daemon->version()} {
  if (where.purpose != Purpose::IsOwner) job_ = schedd::plainJob({.version = context_.version});
  if (where.purpose == Purpose::WantVacate) job_ = schedd::startJob(job_);
  if (where.purpose == Purpose::SubmitRequirement) {
    // The schedd's own names for the two ads.
    own_ = own_.with("JOB", classad::Expr::unknown()).with("SCHEDD", classad::Expr::unknown());
  }
  provideFor(where.knob->expr());
}

classad::Value PlainJobTrial::valueOf(const classad::Expr& expr, const classad::Ad& job) const {
  return isAboutJobAlone() ? evaluate(expr, job, nullptr, context_) : evaluate(expr, own_, &job, context_);
}

std::optional<std::string> PlainJobTrial::lackedBy(const classad::Expr& term) const {
  return missingIn(isAboutJobAlone() ? trace(term, job_, nullptr, context_)
                                     : trace(term, own_, &job_, context_));
}

bool PlainJobTrial::onlyExcludes(const classad::Expr& term, const std::string& name) const {
  return valueOf(term, job_.with(name, classad::Value::string("-"))).isTrue() ||
         valueOf(term, job_.with(name, classad::Value::boolean(false))).isTrue();
}

std::optional<PlainJobTrial::Lack> PlainJobTrial::lackInSomeState() const {
  classad::Ad slot = own_;
  solve::Question question = {.options = {.version = context_.version, .now = context_.now, .proofLimit = 0}};
  for (const std::string_view name : own_.names()) {
    if (own_.find(name).kind() != classad::Kind::Unknown || isCustom(name)) continue;
    // The solver chooses the slot's own attributes, but may not leave one out.
    slot = slot.without(name);
    question.require(
        negated(solve::is(solve::Outcome::Undefined, {classad::Expr::attribute(name), solve::kMy})));
  }
  const classad::Expr& expr = where_.knob->expr();
  question.add(solve::anySlot(slot));
  question.add(solve::thisJob(job_));
  question.require(solve::is(solve::Outcome::Undefined, {expr, solve::kMy, solve::kTarget}));
  const solve::Answer answer = ask(question);
  if (!answer.witness) return std::nullopt;
  const std::vector<classad::Ad>& ads = answer.witness->ads;
  const std::optional<std::string> name =
      missingIn(trace(expr, ads[solve::kMy], &ads[solve::kTarget], context_));
  if (!name) return std::nullopt;
  return Lack{*name, answer.witness->settings(solve::kMy)};
}

// The administrator's own value for a name in the slot's ad, or null.
const pool::Knob* PlainJobTrial::definitionOf(std::string_view name) const {
  if (where_.daemon->kind() != pool::DaemonKind::Startd) return nullptr;
  if (equalsIgnoreCase(name, "START") && where_.daemon->knob(name).isSet()) return &where_.daemon->knob(name);
  const ListedAttribute* const listed = lists_.find(name, facts::Carrier::Slot);
  return listed != nullptr && listed->values.size() == 1 ? listed->values.front() : nullptr;
}

bool PlainJobTrial::mayBeInOwnAd(const classad::Expr& reference) const {
  const std::string_view name = reference.name();
  if (isAboutJobAlone() || reference.scope() == classad::Scope::Target) return false;
  const facts::Carrier ad = where_.my.value_or(facts::Carrier::Slot);
  if (reference.scope() != classad::Scope::Bare || site_.isGiven(name, ad)) return true;
  if (const std::optional<facts::Attribute>& standard = site_.standard(name, context_.version)) {
    return standard->isOn(ad) || !standard->isOn(facts::Carrier::Job);
  }
  // A macro's bare name is for attribute-not-advertised.
  return isMacro(name, *where_.daemon) ||
         (ad == facts::Carrier::Slot && site_.slotsMayHaveOthers(*where_.daemon));
}

bool PlainJobTrial::mayBeGivenToJob(std::string_view name) const {
  if (where_.purpose == Purpose::IsOwner || job_.has(name)) return false;
  const std::optional<facts::Attribute>& standard = site_.standard(name, context_.version);
  return site_.isGiven(name, facts::Carrier::Job) || (isAboutJobAlone() && isMacro(name, *where_.daemon)) ||
         (standard && (standard->addedByNegotiator || !standard->isOn(facts::Carrier::Job)));
}

void PlainJobTrial::provideFor(const classad::Expr& root) {
  for (std::vector<classad::Expr> pending = {root}; !pending.empty();) {
    const std::vector<classad::Expr> references = ownReferences(pending.back());
    pending.pop_back();
    for (const classad::Expr& reference : references) {
      const std::string_view name = reference.name();
      if (reference.isAttribute("CurrentTime")) continue;
      if (site_.nearestStandard(name, context_.version)) {
        // A misspelling is for attribute-never-defined.
        job_ = job_.with(name, classad::Expr::unknown());
      } else if (!mayBeInOwnAd(reference)) {
        if (mayBeGivenToJob(name)) job_ = job_.with(name, classad::Expr::unknown());
      } else if (!own_.has(name)) {
        const pool::Knob* const definition = definitionOf(name);
        own_ = own_.with(name, definition != nullptr ? definition->expr() : classad::Expr::unknown());
        if (definition != nullptr) pending.push_back(definition->expr());
      }
    }
  }
}

}  // namespace condor_policy::rules
