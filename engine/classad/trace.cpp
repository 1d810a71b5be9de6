#include "engine/classad/trace.h"

#include <algorithm>
#include <set>
#include <utility>

#include "engine/classad/evaluator.h"
#include "engine/classad/unparse.h"

namespace condor_policy::classad {
namespace {

bool isIrregular(const Value& value) { return value.isUndefined() || value.isError() || value.isUnknown(); }

bool isMissing(const Step& step) {
  return step.expr.kind() == Kind::Attribute && step.value.isUndefined() && step.children.empty() &&
         !step.foundIn;
}

bool isSum(const Expr& expr) { return expr.op() == Op::Add || expr.op() == Op::Subtract; }

// A step's descendants are those from it to here.
std::size_t endOfDescendants(const Trace& trace, std::size_t step) {
  while (!trace.steps[step].children.empty()) step = trace.steps[step].children.back();
  return step + 1;
}

Reason reasonOf(const Step& step, bool inSum) {
  if (step.value.isUndefined()) return isMissing(step) ? Reason::Missing : Reason::Undefined;
  if (step.value.isError()) return Reason::Error;
  if (step.value.isUnknown()) return Reason::Unknown;
  if (inSum) return Reason::Addend;
  if (step.value.type() != Type::Boolean) return Reason::Value;
  return step.value.isTrue() ? Reason::True : Reason::False;
}

// Goes down a trace from a stack, because a chain of operators may be very long.
class TermFinder {
 public:
  explicit TermFinder(const Trace& trace) : trace_(trace) {}

  std::vector<DecidingTerm> find(std::size_t step) {
    std::vector<DecidingTerm> terms;
    std::vector<Lead> pending = {{step}};
    while (!pending.empty()) {
      const Lead lead = pending.back();
      pending.pop_back();
      const Step& at = trace_.steps[lead.step];
      if (lead.role == Role::Addend && at.value.isFalse()) continue;
      const std::vector<Lead> leads = isIrregular(at.value) ? towardsOrigin(at) : towardsTerms(at, lead);
      pending.insert(pending.end(), leads.rbegin(), leads.rend());
      if (!leads.empty()) continue;
      Reason reason = reasonOf(at, lead.role == Role::Addend);
      if (lead.role == Role::Test && at.value.isNumber())
        reason = at.value.isTrue() ? Reason::True : Reason::False;
      terms.push_back({reason, lead.step, lead.negated, inputsOf(trace_, lead.step)});
    }
    return terms;
  }

 private:
  // What the value of a step was used as.
  enum class Role { Result, Test, Addend };

  struct Lead {
    std::size_t step;
    Role role = Role::Result;
    bool negated = false;
  };

  // An attribute that holds a plain value is a better term than the value.
  bool holdsLiteral(const Step& at) const {
    return at.expr.kind() == Kind::Attribute && !at.children.empty() &&
           trace_.steps[at.children.back()].expr.kind() == Kind::Literal;
  }

  std::vector<Lead> towardsOrigin(const Step& at) const {
    std::vector<Lead> leads;
    if (!at.cause.empty()) return leads;
    for (const std::size_t child : at.children) {
      if (trace_.steps[child].value.type() == at.value.type()) leads.push_back({child});
    }
    return leads;
  }

  std::vector<Lead> towardsTerms(const Step& at, const Lead& lead) const {
    const Expr& expr = at.expr;
    if (at.children.empty() || holdsLiteral(at)) return {};
    const Lead last = {at.children.back(), lead.role, lead.negated};
    if (expr.kind() == Kind::Parentheses || expr.kind() == Kind::Attribute) return {last};
    if (isSum(expr) && lead.role != Role::Test && at.children.size() == 2) {
      return {{at.children.front(), Role::Addend, lead.negated},
              {at.children.back(), Role::Addend, lead.negated != (expr.op() == Op::Subtract)}};
    }
    // An addend is kept whole, so that the terms add up to the sum.
    if (lead.role == Role::Addend) return {};
    if (expr.op() == Op::Elvis) return {last};
    if (expr.op() == Op::Not) return {{at.children.front(), Role::Test}};
    if (expr.kind() == Kind::Conditional || expr.isCall("ifThenElse")) {
      return {{at.children.front(), Role::Test}, last};
    }
    std::vector<Lead> leads;
    if (expr.op() != Op::And && expr.op() != Op::Or) return leads;
    for (const std::size_t child : at.children) {
      if (trace_.steps[child].value.toBool() == at.value.toBool()) leads.push_back({child, Role::Test});
    }
    return leads;
  }

  const Trace& trace_;
};

}  // namespace

Trace trace(const Expr& expr, const Ad& my, const Ad* target, const Context& context) {
  Recorder recorder;
  Evaluator evaluator(my, target, context, &recorder);
  const Expr root = expr ? expr : Expr::literal(Value::undefined());
  evaluator.evaluate(root, evaluator.top());
  return std::move(recorder).finish();
}

std::vector<DecidingTerm> decidingTerms(const Trace& trace, std::size_t step) {
  return TermFinder(trace).find(step);
}

std::vector<Input> inputsOf(const Trace& trace, std::size_t step) {
  // Steps are in prefix order, so a reference reads no other unless the next one lies within it.
  std::vector<std::size_t> references;
  for (std::size_t at = step, end = endOfDescendants(trace, step); at < end; ++at) {
    const Step& next = trace.steps[at];
    if (next.expr.kind() == Kind::Attribute && (next.foundIn || isMissing(next))) references.push_back(at);
  }
  std::vector<Input> inputs;
  std::set<std::pair<std::string, std::optional<Side>>> seen;
  for (std::size_t i = 0; i < references.size(); ++i) {
    if (i + 1 < references.size() && references[i + 1] < endOfDescendants(trace, references[i])) continue;
    const Step& reference = trace.steps[references[i]];
    if (!seen.emplace(toLower(reference.expr.name()), reference.foundIn).second) continue;
    inputs.push_back({std::string(reference.expr.name()), reference.foundIn, reference.value});
  }
  return inputs;
}

std::string describe(const Input& input) {
  return input.side ? cat(input.name, " is ", unparse(input.value)) : cat(input.name, " is not defined");
}

}  // namespace condor_policy::classad
