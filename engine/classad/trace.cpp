#include "engine/classad/trace.h"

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

// What the value of a step was used as.
enum class ValueUse { Result, Test, Addend };

struct TermLead {
  std::size_t step;
  ValueUse use = ValueUse::Result;
  bool negated = false;
};

std::vector<TermLead> towardsOrigin(const Trace& trace, const Step& at) {
  std::vector<TermLead> leads;
  if (!at.cause.empty()) return leads;
  for (const std::size_t child : at.children) {
    if (trace.steps[child].value.type() == at.value.type()) leads.push_back({child});
  }
  return leads;
}

std::vector<TermLead> towardsTerms(const Trace& trace, const Step& at, const TermLead& lead) {
  const Expr& expr = at.expr;
  if (at.children.empty()) return {};
  const TermLead last = {at.children.back(), lead.use, lead.negated};
  // An attribute that holds a plain value is a better term than the value.
  if (expr.kind() == Kind::Attribute && trace.steps[last.step].expr.kind() == Kind::Literal) return {};
  if (expr.kind() == Kind::Parentheses || expr.kind() == Kind::Attribute) return {last};
  if (isSum(expr) && lead.use != ValueUse::Test && at.children.size() == 2) {
    return {{at.children.front(), ValueUse::Addend, lead.negated},
            {at.children.back(), ValueUse::Addend, lead.negated != (expr.op() == Op::Subtract)}};
  }
  // An addend is kept whole, so that the terms add up to the sum.
  if (lead.use == ValueUse::Addend) return {};
  if (expr.op() == Op::Elvis) return {last};
  if (expr.op() == Op::Not) return {{at.children.front(), ValueUse::Test}};
  if (expr.kind() == Kind::Conditional || expr.isCall("ifThenElse")) {
    return {{at.children.front(), ValueUse::Test}, last};
  }
  std::vector<TermLead> leads;
  if (expr.op() != Op::And && expr.op() != Op::Or) return leads;
  for (const std::size_t child : at.children) {
    if (trace.steps[child].value.toBool() == at.value.toBool()) leads.push_back({child, ValueUse::Test});
  }
  return leads;
}

Reason reasonOf(const Step& step, ValueUse use) {
  if (step.value.isUndefined()) return isMissing(step) ? Reason::Missing : Reason::Undefined;
  if (step.value.isError()) return Reason::Error;
  if (step.value.isUnknown()) return Reason::Unknown;
  if (use == ValueUse::Addend) return Reason::Addend;
  const bool isTruth = use == ValueUse::Test ? step.value.isNumber() : step.value.type() == Type::Boolean;
  if (!isTruth) return Reason::Value;
  return step.value.isTrue() ? Reason::True : Reason::False;
}

}  // namespace

Trace trace(const Expr& expr, const Ad& my, const Ad* target, const Context& context) {
  Recorder recorder;
  Evaluator evaluator(my, target, context, &recorder);
  const Expr root = expr ? expr : Expr::literal(Value::undefined());
  evaluator.evaluate(root, evaluator.top());
  return std::move(recorder).finish();
}

std::vector<DecidingTerm> decidingTerms(const Trace& trace, std::size_t step) {
  std::vector<DecidingTerm> terms;
  // A stack, because a chain of operators may be very long.
  std::vector<TermLead> pending = {{step}};
  while (!pending.empty()) {
    const TermLead lead = pending.back();
    pending.pop_back();
    const Step& at = trace.steps[lead.step];
    if (lead.use == ValueUse::Addend && at.value.isFalse()) continue;
    const std::vector<TermLead> leads =
        isIrregular(at.value) ? towardsOrigin(trace, at) : towardsTerms(trace, at, lead);
    pending.insert(pending.end(), leads.rbegin(), leads.rend());
    if (leads.empty())
      terms.push_back({reasonOf(at, lead.use), lead.step, lead.negated, inputsOf(trace, lead.step)});
  }
  return terms;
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
