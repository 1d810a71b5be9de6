#include "engine/prove/comparison.h"

#include <limits>

#include "engine/classad/parser.h"
#include "engine/classad/unparse.h"
#include "engine/prove/scenario.h"
#include "engine/schedd/periodic_policy.h"

namespace condor_policy::prove {
namespace {

using facts::PolicyExpression;
using facts::ResultUse;

solve::Condition differIn(solve::Outcome outcome, const solve::Term& a, const solve::Term& b) {
  const auto onlyFirst = [outcome](const solve::Term& first, const solve::Term& second) {
    return solve::allOf({solve::is(outcome, first), solve::negated(solve::is(outcome, second))});
  };
  return solve::anyOf({onlyFirst(a, b), onlyFirst(b, a)});
}

// The daemon takes something else from one than from the other.
solve::Condition differ(ResultUse use, const solve::Term& a, const solve::Term& b) {
  using solve::Outcome;
  constexpr double kLowest = std::numeric_limits<float>::lowest();
  solve::Condition otherValues = solve::negated(solve::sameValue(a, b));
  switch (use) {
    case ResultUse::Truth: return differIn(Outcome::True, a, b);
    case ResultUse::WholeNumber: {
      const auto test = [](solve::Term term) {
        if (term.expr) term.expr = schedd::periodicTest(term.expr);
        return term;
      };
      return differIn(Outcome::True, test(a), test(b));
    }
    case ResultUse::BooleanTrue: return differIn(Outcome::BooleanTrue, a, b);
    case ResultUse::Decision:
      return solve::anyOf({differIn(Outcome::True, a, b), differIn(Outcome::Number, a, b)});
    case ResultUse::Rank:
      return solve::anyOf({differIn(Outcome::Number, a, b),
                           solve::allOf({otherValues, solve::negated(solve::tied({a}, {b}))})});
    case ResultUse::SortKey:
      return solve::allOf({otherValues, solve::negated(solve::tied({a, kLowest, true}, {b, kLowest, true}))});
    case ResultUse::Amount: {
      const auto whole = [](solve::Term term) {
        if (term.expr) term.expr = wholeOr(term.expr, classad::Expr::literal({}));
        return term;
      };
      return solve::allOf({otherValues, solve::negated(solve::sameValue(whole(a), whole(b)))});
    }
    case ResultUse::Seconds32:
    case ResultUse::Value: break;
  }
  return otherValues;
}

}  // namespace

Equivalence compareTerms(solve::Question question, const PolicyExpression& policy, const solve::Term& before,
                         const solve::Term& after) {
  if (!policy.askedOnlyIf.empty()) question.require(modelSays(policy.askedOnlyIf, before.my));
  question.require(differ(policy.use, before, after));
  const solve::Answer answer = solve::ask(question);
  if (answer.impossible()) return Equivalence::same();
  if (!answer.witness) return notSettled(answer.reason);
  return {Sameness::Differs, answer.witness->describe(), classad::unparse(answer.witness->evaluate(before)),
          classad::unparse(answer.witness->evaluate(after))};
}

std::string obstacleIn(const pool::Knob& knob) {
  if (!knob.isKnown()) return "part of it is not known";
  return knob.isSet() && knob.parseError() != nullptr ? "one side does not parse" : "";
}

Equivalence restingOn(const config::Grounds& grounds, const Equivalence& result) {
  const bool isShaky = result.isSame() && !grounds.areFirm();
  return isShaky ? notSettled(grounds.premises().front().clause) : result;
}

}  // namespace condor_policy::prove
