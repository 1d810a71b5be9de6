#include "engine/classad/operators.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/classad/numbers.h"
#include "engine/source/text.h"

namespace condor_policy::classad {
namespace {

struct OperatorFacts {
  std::string_view spelling;
  int precedence;
};

// In the order of Op.
constexpr std::array<OperatorFacts, static_cast<std::size_t>(Op::Subscript) + 1> kOperators = {{
    {"", kAtomPrecedence},
    {"!", kUnaryPrecedence},
    {"-", kUnaryPrecedence},
    {"+", kUnaryPrecedence},
    {"~", kUnaryPrecedence},
    {"||", 1},
    {"&&", 2},
    {"|", 3},
    {"^", 4},
    {"&", 5},
    {"==", 6},
    {"!=", 6},
    {"=?=", 6},
    {"=!=", 6},
    {"<", 7},
    {"<=", 7},
    {">", 7},
    {">=", 7},
    {"<<", 8},
    {">>", 8},
    {">>>", 8},
    {"+", 9},
    {"-", 9},
    {"*", 10},
    {"/", 10},
    {"%", 10},
    {"?:", kPostfixPrecedence},
    {"[]", kPostfixPrecedence},
}};

// && and ||, of which `decisive` is the operand that settles the result.
Value applyLogic(bool decisive, const Value& left, const Value& right) {
  // Even `unknown && false` is open: it is ERROR if the left side is.
  if (left.isUnknown()) return left;
  if (!left.isNumber() && !left.isUndefined()) return Value::error();
  if (left.toBool() == decisive) return Value::boolean(decisive);
  if (right.isUnknown() || right.isUndefined()) return right;
  if (!right.isNumber()) return Value::error();
  if (right.toBool() == decisive) return Value::boolean(decisive);
  return left.isUndefined() ? left : Value::boolean(!decisive);
}

Value applyIdentity(bool wanted, const Value& left, const Value& right) {
  if (left.isUnknown() || right.isUnknown()) return Value::unknown();
  if (left.type() != right.type()) return Value::boolean(!wanted);
  if (left.type() == Type::List || left.type() == Type::Record) return Value::error();
  const bool isReal = left.type() == Type::Real || left.type() == Type::RelativeTime;
  return Value::boolean((isReal ? left.asReal() == right.asReal() : left == right) == wanted);
}

template <typename T>
Value ordered(Op op, T left, T right) {
  switch (op) {
    case Op::Equal: return Value::boolean(left == right);
    case Op::NotEqual: return Value::boolean(left != right);
    case Op::Less: return Value::boolean(left < right);
    case Op::LessEqual: return Value::boolean(left <= right);
    case Op::Greater: return Value::boolean(left > right);
    default: return Value::boolean(left >= right);
  }
}

bool eitherIsReal(const Value& left, const Value& right) {
  return left.type() == Type::Real || right.type() == Type::Real;
}

Value applyComparison(Op op, const Value& left, const Value& right) {
  if (left.isNumber() && right.isNumber()) {
    return eitherIsReal(left, right) ? ordered(op, *left.toNumber(), *right.toNumber())
                                     : ordered(op, left.asInteger(), right.asInteger());
  }
  if (left.type() != right.type()) return Value::error();
  switch (left.type()) {
    case Type::String: return ordered(op, compareIgnoreCase(left.asString(), right.asString()), 0);
    case Type::AbsoluteTime:
      return ordered(op, left.asAbsoluteTime().seconds, right.asAbsoluteTime().seconds);
    case Type::RelativeTime: return ordered(op, left.asReal(), right.asReal());
    default: return Value::error();
  }
}

Value integerArithmetic(Op op, std::int64_t left, std::int64_t right) {
  if (op == Op::Add) return Value::integer(wrappingAdd(left, right));
  if (op == Op::Subtract) return Value::integer(wrappingSubtract(left, right));
  if (op == Op::Multiply) return Value::integer(wrappingMultiply(left, right));
  if (right == 0) return Value::error();
  if (left == INT64_MIN && right == -1) return Value::integer(op == Op::Divide ? INT64_MAX : 0);
  return Value::integer(op == Op::Divide ? left / right : left % right);
}

Value realArithmetic(Op op, double left, double right) {
  double result = 0;
  switch (op) {
    case Op::Add: result = left + right; break;
    case Op::Subtract: result = left - right; break;
    case Op::Multiply: result = left * right; break;
    case Op::Divide: result = left / right; break;
    default: return Value::error();
  }
  // Minus infinity and NaN pass.
  return std::isinf(result) && result > 0 ? Value::error() : Value::real(result);
}

Value shiftedTime(const Value& time, const Value& interval, int sign) {
  AbsoluteTime result = time.asAbsoluteTime();
  result.seconds = wrappingAdd(result.seconds, sign * std::int64_t{truncated<int>(interval.asReal())});
  return Value::absoluteTime(result);
}

Value timeArithmetic(Op op, const Value& left, const Value& right) {
  const auto are = [&](Type first, Type second) { return left.type() == first && right.type() == second; };
  const auto isFactor = [](const Value& value) {
    return value.type() == Type::Integer || value.type() == Type::Real;
  };
  if (op == Op::Add || op == Op::Subtract) {
    const int sign = op == Op::Add ? 1 : -1;
    if (are(Type::AbsoluteTime, Type::RelativeTime)) return shiftedTime(left, right, sign);
    if (are(Type::RelativeTime, Type::RelativeTime)) {
      return Value::relativeTime(left.asReal() + sign * right.asReal());
    }
  }
  if (op == Op::Add && are(Type::RelativeTime, Type::AbsoluteTime)) return shiftedTime(right, left, 1);
  if (op == Op::Subtract && are(Type::AbsoluteTime, Type::AbsoluteTime)) {
    return Value::relativeTime(
        static_cast<double>(wrappingSubtract(left.asAbsoluteTime().seconds, right.asAbsoluteTime().seconds)));
  }
  if (left.type() == Type::RelativeTime && isFactor(right)) {
    if (op == Op::Multiply) return Value::relativeTime(left.asReal() * *right.toNumber());
    if (op == Op::Divide) return Value::relativeTime(left.asReal() / *right.toNumber());
  }
  if (op == Op::Multiply && isFactor(left) && right.type() == Type::RelativeTime) {
    return Value::relativeTime(*left.toNumber() * right.asReal());
  }
  return Value::error();
}

Value applyArithmetic(Op op, const Value& left, const Value& right) {
  if (!left.isNumber() || !right.isNumber()) return timeArithmetic(op, left, right);
  return eitherIsReal(left, right) ? realArithmetic(op, *left.toNumber(), *right.toNumber())
                                   : integerArithmetic(op, left.asInteger(), right.asInteger());
}

// A count outside 0 to 63 wraps as the processor's does, except where HTCondor shifts a negative number
// itself.
Value applyBitwise(Op op, std::int64_t left, std::int64_t right) {
  const auto bits = static_cast<std::uint64_t>(left);
  switch (op) {
    case Op::BitOr: return Value::integer(left | right);
    case Op::BitXor: return Value::integer(left ^ right);
    case Op::BitAnd: return Value::integer(left & right);
    case Op::ShiftLeft: return Value::integer(static_cast<std::int64_t>(bits << (right & 63)));
    case Op::ShiftRight:
      return Value::integer(left >> (left < 0 ? std::clamp<std::int64_t>(right, 0, 63) : right & 63));
    case Op::ShiftRightUnsigned:
      if (left >= 0) return Value::integer(left >> (right & 63));
      return Value::integer(static_cast<std::int64_t>(bits >> 1 >> (wrappingSubtract(right, 1) & 63)));
    default: return Value::error();
  }
}

}  // namespace

std::string_view spelling(Op op) { return kOperators[static_cast<std::size_t>(op)].spelling; }

int precedence(Op op) { return kOperators[static_cast<std::size_t>(op)].precedence; }

Value applyOperator(Op op, const Value& operand) {
  if (operand.isUndefined() || operand.isUnknown()) return operand;
  if (op == Op::Not) return operand.isNumber() ? Value::boolean(operand.isFalse()) : Value::error();
  if (operand.type() == Type::Integer) {
    if (op == Op::Complement) return Value::integer(~operand.asInteger());
    return op == Op::Plus ? operand : Value::integer(wrappingSubtract(0, operand.asInteger()));
  }
  if (op == Op::Complement || (operand.type() != Type::Real && operand.type() != Type::RelativeTime)) {
    return Value::error();
  }
  if (op == Op::Plus) return operand;
  return operand.type() == Type::Real ? Value::real(-operand.asReal())
                                      : Value::relativeTime(-operand.asReal());
}

Value applyOperator(Op op, const Value& left, const Value& right) {
  if (op == Op::And || op == Op::Or) return applyLogic(op == Op::Or, left, right);
  if (op == Op::Is || op == Op::IsNot) return applyIdentity(op == Op::Is, left, right);
  if (op == Op::Elvis) return left.isUndefined() ? right : left;

  if (left.isError() || right.isError()) return Value::error();
  if (left.isUnknown() || right.isUnknown()) return Value::unknown();
  if (left.isUndefined() || right.isUndefined()) return Value::undefined();
  if (isComparison(op)) return applyComparison(op, left, right);
  if (isArithmetic(op)) return applyArithmetic(op, left, right);
  if (left.type() != Type::Integer || right.type() != Type::Integer) return Value::error();
  return applyBitwise(op, left.asInteger(), right.asInteger());
}

}  // namespace condor_policy::classad
