#include <algorithm>

#include "engine/classad/walk.h"
#include "rules/expressions/plain_job_trial.h"

namespace condor_policy::rules {
namespace {

using classad::Expr;
using classad::Kind;
using classad::Op;

bool mentionsAttribute(const Expr& expr, std::string_view name) {
  const std::vector<Expr> references = ownReferences(expr);
  return std::any_of(references.begin(), references.end(),
                     [name](const Expr& one) { return one.isAttribute(name); });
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

void reportLack(const ExpressionKnob& where, const Expr& term, const std::string& name, std::string message,
                ExpressionFindings& findings) {
  findings.add(where, term, {.message = std::move(message), .fix = fixForLack(where, term, name)});
}

void checkTestsOfUndefined(const ExpressionKnob& where, ExpressionFindings& findings) {
  classad::forEachNode(where.knob->expr(), [&](const Expr& node) {
    if (node.op() != Op::Equal && node.op() != Op::NotEqual) return;
    const auto isUndefined = [](const Expr& operand) {
      const Expr& inner = classad::stripParentheses(operand);
      return inner.kind() == Kind::Literal && inner.literal().isUndefined();
    };
    if (!isUndefined(node.child(0)) && !isUndefined(node.child(1))) return;
    const std::string exact(spelling(node.op() == Op::Equal ? Op::Is : Op::IsNot));
    const bool isWhole = classad::stripParentheses(where.knob->expr()).identity() == node.identity();
    findings.add(
        where, node,
        {.message = cat(isWhole ? where.effectOfNoValue()
                                : cat("this test in ", where.knob->name(), " is never true or false"),
                        ": '", spelling(node.op()), " UNDEFINED' is itself UNDEFINED"),
         .fix = where.rewrite(operatorRange(where, node), exact, "write " + exact),
         .severity = isWhole && where.mustBeBoolean() ? Severity::Error : Severity::Warning});
  });
}

// A conjunct that was meant to leave some jobs out, and leaves out every job without the attribute too.
void checkExclusions(const ExpressionKnob& where, const PlainJobTrial& trial, ExpressionFindings& findings) {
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
      if (term.op() == Op::Or && !name && !trial.valueOf(term).isTrue()) {
        for (const Expr& alternative : classad::flatten(term, Op::Or)) pending.push_back(alternative);
      }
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
      reportLack(where, term, name,
                 cat(where.knob->name(), isStart ? " also refuses every job" : " does not act on any job",
                     " that has no ", name, ": for such a job this test is UNDEFINED, not true"),
                 findings);
    }
  }
}

void checkRankSum(const ExpressionKnob& where, const PlainJobTrial& trial, ExpressionFindings& findings) {
  const std::vector<classad::SumTerm> terms = classad::sumTerms(where.knob->expr());
  for (const classad::SumTerm& term : terms) {
    const std::optional<std::string> name = trial.lackedBy(term.expr);
    if (!name) continue;
    const bool losesOthers = std::any_of(terms.begin(), terms.end(), [&](const classad::SumTerm& other) {
      return !ownReferences(other.expr).empty() && !mentionsAttribute(other.expr, *name);
    });
    if (!losesOthers) continue;
    reportLack(where, term.expr, *name,
               cat("the other terms of ", where.knob->name(), " are lost for a job that has no ", *name,
                   ": this one is UNDEFINED, and so is the whole sum"),
               findings);
    return;
  }
}

void checkSubmitRequirement(const ExpressionKnob& where, const PlainJobTrial& trial,
                            ExpressionFindings& findings) {
  const Expr& root = classad::stripParentheses(where.knob->expr());
  const std::optional<std::string> name = trial.lackedBy(root);
  if (!name) return;
  reportLack(where, root, *name,
             cat("every job that has no ", *name, " is refused, and not told the reason: for such a job ",
                 where.knob->name(), " is UNDEFINED"),
             findings);
}

void checkFatalResult(const ExpressionKnob& where, const PlainJobTrial& trial, ExpressionFindings& findings) {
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
  findings.add(where, where.knob->expr(), std::move(finding));
}

using LackCheck = void (*)(const ExpressionKnob&, const PlainJobTrial&, ExpressionFindings&);

LackCheck lackCheckFor(const ExpressionKnob& where) {
  switch (where.purpose) {
    case Purpose::Start:
    case Purpose::PeriodicHold:
    case Purpose::PeriodicRemove: return checkExclusions;
    case Purpose::SlotRank:
    case Purpose::NegotiatorRank: return checkRankSum;
    case Purpose::SubmitRequirement: return checkSubmitRequirement;
    case Purpose::IsOwner:
    case Purpose::WantVacate: return checkFatalResult;
    default: return nullptr;
  }
}

void checkUndefinedResults(lint::RuleContext& context, const pool::Host& host) {
  ExpressionFindings findings(context);
  for (const ExpressionKnob& where : context.shared<ExpressionKnobs>(host)) {
    checkTestsOfUndefined(where, findings);
    const LackCheck check = lackCheckFor(where);
    if (check != nullptr && !ownReferences(where.knob->expr()).empty())
      check(where, PlainJobTrial(context, where), findings);
  }
}

}  // namespace

extern const lint::Rule kUndefinedPolicyResult{
    .name = "undefined-policy-result",
    .group = &lint::kExpressions,
    .severity = Severity::Warning,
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
    .checkHost = checkUndefinedResults,
};

}  // namespace condor_policy::rules
