#include "engine/classad/recorder.h"

#include <utility>

#include "engine/classad/unparse.h"
#include "engine/source/collections.h"

namespace condor_policy::classad {
namespace {

std::string typeInWords(const Value& value) {
  switch (value.type()) {
    case Type::Undefined: return "UNDEFINED";
    case Type::Error: return "ERROR";
    case Type::Integer: return "an integer";
    case Type::Record: return "an ad";
    case Type::AbsoluteTime: return "a date";
    case Type::RelativeTime: return "an interval";
    default: return cat("a ", typeName(value.type()));
  }
}

std::string operatorCause(Op op, const std::vector<Value>& operands, const std::vector<std::string>& types) {
  if (op == Op::And || op == Op::Or || op == Op::Not) {
    const bool isFirst = !operands.front().isNumber() && !operands.front().isUndefined();
    return cat(isFirst ? types.front() : types.back(), " is neither true nor false");
  }
  if (isComparison(op)) return cat(types.front(), " cannot be compared with ", types.back());
  if (isArithmetic(op) && operands.front().isNumber() && operands.back().isNumber()) {
    if ((op == Op::Divide || op == Op::Modulo) && operands.back().isFalse()) return "division by zero";
    return op == Op::Modulo ? "'%' takes only integers" : "the result is too large for a real";
  }
  if (op == Op::Subscript && operands.front().type() == Type::List &&
      operands.back().type() == Type::Integer) {
    return cat("there is no item ", operands.back().asInteger(), " in a list of ",
               operands.front().asCompound().children().size(), "; the first is item 0");
  }
  return cat('\'', spelling(op), "' cannot take ", listInWords(types));
}

// For a step whose value is UNDEFINED, ERROR or Unknown, and whose operands' are not.
std::string usualCause(const Step& step, const std::vector<Value>& operands) {
  const Expr& expr = step.expr;
  if (expr.kind() == Kind::Unknown) return "this part of the text is unknown";
  if (expr.kind() == Kind::Literal) return cat("the value is written as ", unparse(step.value));
  if (step.value.isUndefined() && (expr.kind() == Kind::Attribute || expr.kind() == Kind::Select)) {
    return cat(unparse(expr), " is not defined");
  }
  if (operands.empty()) return cat(unparse(expr), " is ", typeName(step.value.type()));
  const std::vector<std::string> types = mapEach(operands, typeInWords);
  if (expr.kind() == Kind::Conditional || expr.isCall("ifThenElse")) {
    return cat(types.front(), " is neither true nor false");
  }
  if (expr.kind() == Kind::Call) {
    return cat(expr.name(), "() gives ", typeInWords(step.value), " for ", listInWords(types, "and", 4));
  }
  if (expr.op() == Op::None) return cat(types.front(), " has no attributes");
  if (step.value.isUndefined()) return cat("the ad has no attribute ", unparse(operands.back()));
  return operatorCause(expr.op(), operands, types);
}

}  // namespace

void Recorder::open(const Expr& expr) {
  if (trace_.steps.size() == kMaxTraceSteps) {
    trace_.complete = false;
    ++unrecorded_;
    return;
  }
  if (!open_.empty()) trace_.steps[open_.back()].children.push_back(trace_.steps.size());
  open_.push_back(trace_.steps.size());
  trace_.steps.push_back({.expr = expr,
                          .owner = std::string(owner_.name),
                          .ownerSide = owner_.side,
                          .inOwnerText = owner_.inText});
}

void Recorder::close(Value value) {
  if (!isRecording()) {
    --unrecorded_;
    return;
  }
  Step& step = trace_.steps[open_.back()];
  open_.pop_back();
  step.value = std::move(value);
  if (!step.value.isUndefined() && !step.value.isError() && !step.value.isUnknown()) {
    step.cause.clear();
    return;
  }
  if (!step.cause.empty()) return;
  std::vector<Value> operands;
  for (const std::size_t child : step.children) {
    operands.push_back(trace_.steps[child].value);
    if (operands.back().type() == step.value.type()) return;
  }
  step.cause = trace_.complete ? usualCause(step, operands)
                               : cat("the cause lies past the ", kMaxTraceSteps, " steps that a trace holds");
}

void Recorder::setFoundIn(Side side) {
  if (isRecording()) trace_.steps[open_.back()].foundIn = side;
}

// A cause that arises in an unrecorded node goes to the nearest that has a step.
void Recorder::setCause(std::string_view cause) {
  if (!open_.empty()) trace_.steps[open_.back()].cause = cause;
}

}  // namespace condor_policy::classad
