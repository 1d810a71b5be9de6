#include "engine/classad/trace.h"
#include "engine/classad/walk.h"
#include "engine/schedd/jobs.h"
#include "engine/solve/solve.h"
#include "rules/expressions/site_attributes.h"

namespace condor_policy::rules {
namespace {

using classad::Expr;
using classad::Kind;
using classad::Op;

std::optional<std::string> missingIn(const classad::Trace& steps) {
  if (!steps.value().isUndefined()) return std::nullopt;
  for (const classad::DecidingTerm& term : decidingTerms(steps)) {
    const Expr& origin = steps.steps[term.step].expr;
    if (term.reason == classad::Reason::Missing && origin.kind() == Kind::Attribute)
      return std::string(origin.name());
  }
  return std::nullopt;
}

// A knob's ads, with a plain job as one of them. All that might be in the other ad, or that the site might
// give its jobs, is unknown, so an UNDEFINED can come only from what the job lacks.
class PlainJobTrial {
 public:
  struct Lack {
    std::string attribute;
    // "KeyboardIdle = 901"; empty if any slot will do.
    std::string slotState;
  };

  PlainJobTrial(lint::RuleContext& context, const ExpressionKnob& where)
      : where_(where),
        site_(context.shared<SiteAttributes>()),
        lists_(context.shared<AttributeLists>(where.daemon->host())),
        context_{.now = startd::kDefaultNow, .version = where.daemon->version()} {
    if (where.purpose != Purpose::IsOwner) job_ = schedd::plainJob({.version = context_.version});
    if (where.purpose == Purpose::WantVacate) job_ = schedd::startJob(job_);
    if (where.purpose == Purpose::SubmitRequirement) {
      // The schedd's own names for the two ads.
      own_ = own_.with("JOB", Expr::unknown()).with("SCHEDD", Expr::unknown());
    }
    provideFor(where.knob->expr());
  }

  classad::Value valueOf(const Expr& expr) const { return valueOf(expr, job_); }
  // The attribute for lack of which the term is UNDEFINED, if it is.
  std::optional<std::string> lackedBy(const Expr& term) const {
    return missingIn(isAboutJobAlone() ? trace(term, job_, nullptr, context_)
                                       : trace(term, own_, &job_, context_));
  }

  // The same for the whole knob, in any state of the slot.
  std::optional<Lack> lackInSomeState() const {
    classad::Ad slot = own_;
    solve::Question question = {
        .options = {.version = context_.version, .now = context_.now, .proofLimit = 0}};
    for (const std::string_view name : own_.names()) {
      if (own_.find(name).kind() != Kind::Unknown || isCustom(name)) continue;
      // The solver chooses the slot's own attributes, but may not leave one out.
      slot = slot.without(name);
      question.require(negated(solve::is(solve::Outcome::Undefined, {Expr::attribute(name), solve::kMy})));
    }
    const Expr& expr = where_.knob->expr();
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

  // Whether a job with a harmless value in place of none would pass: the term excludes, and does not invite.
  bool onlyExcludes(const Expr& term, const std::string& name) const {
    return valueOf(term, job_.with(name, classad::Value::string("-"))).isTrue() ||
           valueOf(term, job_.with(name, classad::Value::boolean(false))).isTrue();
  }

  bool isCustom(std::string_view name) const { return !site_.standard(name, context_.version); }

 private:
  bool isAboutJobAlone() const { return where_.my == facts::Carrier::Job; }
  classad::Value valueOf(const Expr& expr, const classad::Ad& job) const {
    return isAboutJobAlone() ? evaluate(expr, job, nullptr, context_) : evaluate(expr, own_, &job, context_);
  }

  // The administrator's own value for a name in the slot's ad, or null.
  const pool::Knob* definitionOf(std::string_view name) const {
    if (where_.daemon->kind() != pool::DaemonKind::Startd) return nullptr;
    if (equalsIgnoreCase(name, "START") && where_.daemon->knob(name).isSet())
      return &where_.daemon->knob(name);
    return lists_.soleValueOf(name, facts::Carrier::Slot);
  }

  bool mayBeInOwnAd(const Expr& reference) const {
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

  bool mayBeGivenToJob(std::string_view name) const {
    if (where_.purpose == Purpose::IsOwner || job_.has(name)) return false;
    const std::optional<facts::Attribute>& standard = site_.standard(name, context_.version);
    return site_.isGiven(name, facts::Carrier::Job) || (isAboutJobAlone() && isMacro(name, *where_.daemon)) ||
           (standard && (standard->addedByNegotiator || !standard->isOn(facts::Carrier::Job)));
  }

  void provideFor(const Expr& root) {
    for (std::vector<Expr> pending = {root}; !pending.empty();) {
      const std::vector<Expr> references = ownReferences(pending.back());
      pending.pop_back();
      for (const Expr& reference : references) {
        const std::string_view name = reference.name();
        if (reference.isAttribute("CurrentTime")) continue;
        if (site_.nearestStandard(name, context_.version)) {
          // A misspelling is for attribute-never-defined.
          job_ = job_.with(name, Expr::unknown());
        } else if (!mayBeInOwnAd(reference)) {
          if (mayBeGivenToJob(name)) job_ = job_.with(name, Expr::unknown());
        } else if (!own_.has(name)) {
          const pool::Knob* const definition = definitionOf(name);
          own_ = own_.with(name, definition != nullptr ? definition->expr() : Expr::unknown());
          if (definition != nullptr) pending.push_back(definition->expr());
        }
      }
    }
  }

  const ExpressionKnob& where_;
  const SiteAttributes& site_;
  const AttributeLists& lists_;
  classad::Context context_;
  // The slot's or the schedd's.
  classad::Ad own_;
  classad::Ad job_;
};

bool mentionsAttribute(const Expr& expr, std::string_view name) {
  return std::ranges::any_of(ownReferences(expr), [name](const Expr& one) { return one.isAttribute(name); });
}

// The attributes of which the expression somewhere asks whether they are there.
NameSet guardedNames(const Expr& root) {
  NameSet names;
  classad::walk(root, [&names](const Expr& node) {
    const bool isGuard = node.op() == Op::Is || node.op() == Op::IsNot || node.op() == Op::Elvis ||
                         node.isCall("isUndefined") || node.isCall("isString") || node.isCall("isInteger");
    if (!isGuard) return true;
    for (const Expr& reference : ownReferences(node)) names.emplace(reference.name());
    return false;
  });
  return names;
}

lint::Fix fixForLack(const ExpressionKnob& where, const Expr& term, const std::string& name) {
  std::vector<Expr> tests;
  bool hasString = false;
  classad::forEachNode(term, [&](const Expr& node) {
    hasString = hasString || node.literal().type() == classad::Type::String;
    const bool isEquality = node.op() == Op::Equal || node.op() == Op::NotEqual;
    if (isEquality && (node.child(0).isAttribute(name) || node.child(1).isAttribute(name)))
      tests.push_back(node);
  });
  // =?= would tell 0 from UNDEFINED, and so still shut the job out.
  if (tests.size() != 1 || (tests[0].op() == Op::Equal && tests[0].child(1).literal().isFalse())) {
    return lint::Fix::advice(cat("give it a default, as in (", name, " ?: ", hasString ? "\"\"" : "0", ')'));
  }
  const std::string exact(spelling(tests[0].op() == Op::Equal ? Op::Is : Op::IsNot));
  const bool isString = tests[0].child(1).literal().type() == classad::Type::String;
  return where.rewrite(
      operatorRange(where, tests[0]), exact,
      cat("write ", exact, ", which is never UNDEFINED", isString ? " but minds letter case" : ""));
}

void reportLack(lint::RuleContext& context, const ExpressionKnob& where, const Expr& term,
                const std::string& name, std::string message) {
  where.report(context, term, {.message = std::move(message), .fix = fixForLack(where, term, name)});
}

void checkTestsOfUndefined(lint::RuleContext& context, const ExpressionKnob& where) {
  classad::forEachNode(where.knob->expr(), [&](const Expr& node) {
    if (node.op() != Op::Equal && node.op() != Op::NotEqual) return;
    const auto isUndefined = [](const Expr& operand) {
      const Expr& inner = classad::stripParentheses(operand);
      return inner.kind() == Kind::Literal && inner.literal().isUndefined();
    };
    if (!isUndefined(node.child(0)) && !isUndefined(node.child(1))) return;
    const std::string exact(spelling(node.op() == Op::Equal ? Op::Is : Op::IsNot));
    const bool isWhole = classad::stripParentheses(where.knob->expr()).identity() == node.identity();
    where.report(
        context, node,
        {.message = cat(isWhole ? where.effectOfNoValue()
                                : cat("this test in ", where.knob->name(), " is never true or false"),
                        ": '", spelling(node.op()), " UNDEFINED' is itself UNDEFINED"),
         .fix = where.rewrite(operatorRange(where, node), exact),
         .severity = isWhole && where.mustBeBoolean() ? Severity::Error : Severity::Warning});
  });
}

// A conjunct that was meant to leave some jobs out, and leaves out every job without the attribute too.
void checkExclusions(lint::RuleContext& context, const ExpressionKnob& where) {
  const PlainJobTrial trial(context, where);
  const Expr& root = where.knob->expr();
  const bool isStart = where.purpose == Purpose::Start;
  if (isStart && trial.valueOf(root).isTrue()) return;
  const NameSet guarded = guardedNames(root);
  for (std::vector<Expr> pending = classad::flatten(root, Op::Or); !pending.empty();) {
    const std::vector<Expr> terms = classad::flatten(pending.back(), Op::And);
    pending.pop_back();
    std::vector<std::pair<Expr, std::string>> exclusions;
    bool invites = false;
    for (const Expr& term : terms) {
      const std::optional<std::string> name = trial.lackedBy(term);
      if (term.op() == Op::Or && !name && !trial.valueOf(term).isTrue())
        addAll(pending, classad::flatten(term, Op::Or));
      // Other policies wait for usage figures on purpose.
      if (!name || (!isStart && !trial.isCustom(*name))) continue;
      // A bound on an attribute of the site's asks jobs to state it.
      const bool isBound = term.op() >= Op::Less && term.op() <= Op::GreaterEqual && trial.isCustom(*name);
      if (isBound || !trial.onlyExcludes(term, *name) || guarded.contains(*name)) {
        invites = true;
      } else {
        exclusions.emplace_back(term, *name);
      }
    }
    if (invites) continue;
    for (const auto& [term, name] : exclusions) {
      reportLack(context, where, term, name,
                 cat(where.knob->name(), isStart ? " also refuses every job" : " does not act on any job",
                     " that has no ", name, ": for such a job this test is UNDEFINED, not true"));
    }
  }
}

void checkRankSum(lint::RuleContext& context, const ExpressionKnob& where) {
  const PlainJobTrial trial(context, where);
  const std::vector<classad::SumTerm> terms = classad::sumTerms(where.knob->expr());
  for (const classad::SumTerm& term : terms) {
    const std::optional<std::string> name = trial.lackedBy(term.expr);
    if (!name) continue;
    const bool losesOthers = std::ranges::any_of(terms, [&](const classad::SumTerm& other) {
      return !ownReferences(other.expr).empty() && !mentionsAttribute(other.expr, *name);
    });
    if (!losesOthers) continue;
    reportLack(context, where, term.expr, *name,
               cat("the other terms of ", where.knob->name(), " are lost for a job that has no ", *name,
                   ": this one is UNDEFINED, and so is the whole sum"));
    return;
  }
}

void checkSubmitRequirement(lint::RuleContext& context, const ExpressionKnob& where) {
  const PlainJobTrial trial(context, where);
  const Expr& root = classad::stripParentheses(where.knob->expr());
  const std::optional<std::string> name = trial.lackedBy(root);
  if (!name) return;
  reportLack(context, where, root, *name,
             cat("every job that has no ", *name, " is refused, and not told the reason: for such a job ",
                 where.knob->name(), " is UNDEFINED"));
}

void checkFatalResult(lint::RuleContext& context, const ExpressionKnob& where) {
  const PlainJobTrial trial(context, where);
  const std::optional<PlainJobTrial::Lack> lack = trial.lackInSomeState();
  if (!lack) return;
  const std::string& name = lack->attribute;
  lint::Finding finding = {
      .message = where.purpose == Purpose::IsOwner
                     ? cat("the startd exits when ", where.knob->name(),
                           " is UNDEFINED: it is evaluated with no job, so ", name, " is not there")
                     : cat("the startd exits when it evicts a job that has no ", name, ": ",
                           where.knob->name(), " is then UNDEFINED"),
      .fix = fixForLack(where, where.knob->expr(), name),
      .severity = Severity::Error};
  if (!lack->slotState.empty())
    finding.evidence.push_back("it is UNDEFINED for a slot with " + lack->slotState);
  where.report(context, where.knob->expr(), std::move(finding));
}

void checkUndefinedResults(lint::RuleContext& context, const ExpressionKnob& where) {
  checkTestsOfUndefined(context, where);
  if (ownReferences(where.knob->expr()).empty()) return;
  switch (where.purpose) {
    case Purpose::Start:
    case Purpose::PeriodicHold:
    case Purpose::PeriodicRemove: return checkExclusions(context, where);
    case Purpose::SlotRank:
    case Purpose::NegotiatorRank: return checkRankSum(context, where);
    case Purpose::SubmitRequirement: return checkSubmitRequirement(context, where);
    case Purpose::IsOwner:
    case Purpose::WantVacate: return checkFatalResult(context, where);
    default: return;
  }
}

}  // namespace

extern const lint::Rule kUndefinedPolicyResult{
    .name = "undefined-policy-result",
    .group = &lint::kExpressions,
    .summary = "A policy that comes out UNDEFINED for an ordinary job.",
    .why = R"(A comparison with an attribute that the job lacks is neither true nor false. `START =
Project != "test"` refuses every job with no Project, and such a test keeps a periodic policy from acting.
One UNDEFINED term wipes out a whole rank. A submit requirement refuses the job without its reason. `==
UNDEFINED` and `!= UNDEFINED` are always UNDEFINED themselves.

The startd exits if IS_OWNER, which sees no job, or WANT_VACATE is UNDEFINED; that is an error.)",
    .exceptions = R"(A START that invites jobs by an attribute (`Project == "optics"`), a rank of one
term, a policy that waits for usage figures, and attributes that the site gives every job through
SUBMIT_ATTRS or a transform.)",
    .bad = R"(use ROLE : Execute
START = TARGET.Project != "test"
)",
    .good = R"(use ROLE : Execute
START = TARGET.Project =!= "test"
)",
    .upstream = "condor_startd.V6/Resource.cpp, `eval_expr` and `compute_rank`",
    .supersedes = "ordinary-job-refused",
    .checkHost = lint::forEach<ExpressionKnobs, checkUndefinedResults>,
};

}  // namespace condor_policy::rules
