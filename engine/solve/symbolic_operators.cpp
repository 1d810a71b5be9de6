#include <algorithm>
#include <cmath>
#include <functional>

#include "engine/solve/symbolic.h"
#include "engine/source/text.h"

namespace condor_policy::solve {
namespace {

using classad::Op;

Formula ordered(Op op, Formula a, Formula b) {
  switch (op) {
    case Op::Equal: return equal(a, b);
    case Op::NotEqual: return !equal(a, b);
    case Op::Less: return a < b;
    case Op::LessEqual: return a <= b;
    case Op::Greater: return b < a;
    default: return b <= a;
  }
}

// One binary operator on two values.
class SymbolicOperands {
 public:
  SymbolicOperands(Symbols& symbols, Op op, const Symbolic& left, const Symbolic& right)
      : symbols_(symbols),
        graph_(symbols.graph()),
        arithmetic_(symbols.arithmetic()),
        op_(op),
        left_(left),
        right_(right),
        result_(symbols.error()) {}

  Symbolic logic() {
    const bool decisive = op_ == Op::Or;
    const auto settles = [decisive](const Symbolic& value) {
      return decisive ? value.isTrue() : value.isFalse();
    };
    const auto isValid = [](const Symbolic& value) { return value.isNumber() || value.is[kUndefined]; };
    const Formula leftValid = isValid(left_);
    const Formula leftSettles = settles(left_);
    const Formula settled = leftSettles || (leftValid && settles(right_));
    const Formula valid = leftSettles || (leftValid && isValid(right_));
    const Formula open = !settled && either(kUndefined);
    when(valid,
         [&] { return choose(open, symbols_.undefined(), symbols_.boolean(decisive ? settled : !settled)); });
    return result_;
  }

  Symbolic identity() {
    Formula same = areSame(left_, right_) && !(left_.is[kReal] && left_.isNan);
    if (!both(kTime).isFalse())
      same = ite(both(kTime), graph_.apply("sameTime", identities(), FormulaSort::Bool), same);
    when(!(both(kList) || both(kRecord)), [&] { return symbols_.boolean(op_ == Op::Is ? same : !same); });
    return result_;
  }

  Symbolic comparison() {
    when(both(kTime), [&] { return anyResult({kError, kBoolean}); });
    when(both(kString), [&] { return symbols_.boolean(stringOrder()); });
    when(areReals(), [&] { return symbols_.boolean(realOrder()); });
    when(areIntegers(),
         [&] { return symbols_.boolean(ordered(op_, left_.asInteger(), right_.asInteger())); });
    return strictly();
  }

  Symbolic arithmetic() {
    when(either(kTime), [&] { return anyResult({kError, kTime}); });
    if (op_ != Op::Modulo) when(areReals(), [&] { return realArithmetic(); });
    when(areIntegers(), [&] { return integerArithmetic(); });
    return strictly();
  }

 private:
  Formula both(Tag tag) const { return left_.is[tag] && right_.is[tag]; }
  Formula either(Tag tag) const { return left_.is[tag] || right_.is[tag]; }
  Formula areNumbers() const {
    const Formula first = left_.isNumber();
    return first && right_.isNumber();
  }
  Formula areReals() const { return areNumbers() && either(kReal); }
  Formula areIntegers() const { return areNumbers() && !either(kReal); }
  Formula eitherIs(Formula Symbolic::*oddity) const {
    return (left_.is[kReal] && left_.*oddity) || (right_.is[kReal] && right_.*oddity);
  }

  // Later cases outrank earlier ones. A case that cannot arise costs nothing.
  void when(Formula condition, const std::function<Symbolic()>& value) {
    if (!condition.isFalse()) result_ = choose(condition, value(), result_);
  }

  Symbolic strictly() {
    when(either(kUndefined), [&] { return symbols_.undefined(); });
    when(either(kError), [&] { return symbols_.error(); });
    return result_;
  }

  std::vector<Formula> identities() {
    std::vector<Formula> arguments;
    symbols_.identify(left_, false, arguments);
    symbols_.identify(right_, false, arguments);
    return arguments;
  }

  Symbolic anyResult(const std::vector<Tag>& tags) {
    return symbols_.anyValue(cat(classad::spelling(op_), int{tags.back()}), identities(), tags);
  }

  // Of the alphabet we know only that it is an order.
  Formula stringOrder() {
    if (op_ == Op::Equal || op_ == Op::NotEqual) return ordered(op_, left_.word, right_.word);
    const Formula first = graph_.apply("place", {left_.word}, FormulaSort::Real);
    const Formula second = graph_.apply("place", {right_.word}, FormulaSort::Real);
    graph_.assume(implies(equal(first, second), equal(left_.word, right_.word)));
    return ordered(op_, first, second);
  }

  Formula realOrder() {
    const Formula a = symbols_.asReal(left_);
    const Formula b = symbols_.asReal(right_);
    for (const Formula side : {a, b}) {
      if (side.isConstant()) arithmetic_.addLandmark(side);
    }
    return ite(eitherIs(&Symbolic::isNan), graph_.truth(op_ == Op::NotEqual), ordered(op_, a, b));
  }

  Symbolic integerArithmetic() {
    const Formula a = left_.asInteger();
    const Formula b = right_.asInteger();
    if (op_ == Op::Add) return symbols_.integer(arithmetic_.wrapped(a + b));
    if (op_ == Op::Subtract) return symbols_.integer(arithmetic_.wrapped(a - b));
    if (op_ == Op::Multiply) return symbols_.integer(arithmetic_.wrapped(arithmetic_.product(a, b)));
    const Formula quotient = arithmetic_.wholeQuotient(a, b);
    // Only the least integer over -1 is too large, and it saturates.
    const Formula result =
        op_ == Op::Divide ? ite(quotient > kInt64Bounds.most, graph_.integer(kInt64Bounds.most), quotient)
                          : remainder(a, b, quotient);
    return choose(equal(b, 0), symbols_.error(), symbols_.integer(result));
  }

  // As a node of its own, so that its narrow bounds are known.
  Formula remainder(Formula a, Formula b, Formula quotient) {
    const Exact largest = std::max({-b.bounds().least - 1, b.bounds().most - 1, Exact{0}});
    const Formula result =
        graph_.apply("remainder", {a, b}, FormulaSort::Int, {a.bounds().least < 0 ? -largest : 0, largest});
    const Formula undone = equal(result, a - arithmetic_.product(quotient, b));
    graph_.assume(equal(b, 0) || undone);
    return result;
  }

  Symbolic realArithmetic() {
    const Formula a = symbols_.asReal(left_);
    const Formula b = symbols_.asReal(right_);
    Formula exact;
    switch (op_) {
      case Op::Add: exact = a + b; break;
      case Op::Subtract: exact = a - b; break;
      case Op::Multiply: exact = arithmetic_.product(a, b); break;
      default: exact = arithmetic_.quotient(a, b);
    }
    const Formula overflows = !between(exact, {-kLargestDouble, kLargestDouble});
    arithmetic_.noteOverflow(overflows);
    Symbolic result = symbols_.real(arithmetic_.rounded(exact));
    const Formula odd = overflows || eitherIs(&Symbolic::isNan) || eitherIs(&Symbolic::isInfinite);
    const Formula byZero = op_ == Op::Divide ? equal(b, 0) : graph_.truth(false);
    if ((odd || byZero).isFalse()) return result;
    const Symbolic anything = anyResult({kError, kReal});
    if (!byZero.isFalse()) {
      // Plus infinity is ERROR and minus infinity is not; which it is depends on the sign of the zero.
      const Formula plus = ite(right_.is[kReal], anything.is[kError], a > 0);
      const Symbolic infinite =
          choose(plus, symbols_.error(), symbols_.constant(classad::Value::real(-INFINITY)));
      result =
          choose(byZero, choose(equal(a, 0), symbols_.constant(classad::Value::real(NAN)), infinite), result);
    }
    return choose(odd, anything, result);
  }

  Symbols& symbols_;
  Graph& graph_;
  Arithmetic& arithmetic_;
  Op op_;
  const Symbolic& left_;
  const Symbolic& right_;
  Symbolic result_;
};

}  // namespace

std::optional<Symbolic> applySymbolic(Symbols& symbols, Op op, const Symbolic& operand) {
  if (operand.constant) return symbols.constant(classad::applyOperator(op, *operand.constant));
  if (op == Op::Complement) return std::nullopt;
  const Symbolic otherwise = choose(operand.is[kUndefined], symbols.undefined(), symbols.error());
  if (op == Op::Not) return choose(operand.isNumber(), symbols.boolean(!operand.isTrue()), otherwise);

  Symbolic result = operand;
  result.recipe = nullptr;
  if (op == Op::Negate) {
    result.integer = symbols.arithmetic().wrapped(-operand.integer);
    result.real = -operand.real;
  }
  if (!operand.is[kTime].isFalse()) {
    const Symbolic time =
        symbols.anyValue(cat("unary", classad::spelling(op)), {operand.token}, {kError, kTime});
    result = choose(operand.is[kTime], time, result);
  }
  return choose(operand.is[kInteger] || operand.is[kReal] || operand.is[kTime], result, otherwise);
}

std::optional<Symbolic> applySymbolic(Symbols& symbols, Op op, const Symbolic& left, const Symbolic& right) {
  if (op == Op::Subscript) return std::nullopt;
  if (left.constant && right.constant) {
    return symbols.constant(classad::applyOperator(op, *left.constant, *right.constant));
  }
  if (op == Op::Elvis) return choose(left.is[kUndefined], right, left);
  SymbolicOperands operands(symbols, op, left, right);
  if (op == Op::And || op == Op::Or) return operands.logic();
  if (op == Op::Is || op == Op::IsNot) return operands.identity();
  if (isComparison(op)) return operands.comparison();
  if (isArithmetic(op)) return operands.arithmetic();
  return std::nullopt;
}

}  // namespace condor_policy::solve
