#pragma once

#include <cstdint>
#include <string_view>

#include "engine/classad/value.h"

namespace condor_policy::classad {

enum class Op : std::uint8_t {
  None,
  // Unary: ! - + ~
  Not,
  Negate,
  Plus,
  Complement,
  // Binary, from the loosest to the tightest.
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Equal,
  NotEqual,
  Is,
  IsNot,  // == != =?= =!=
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  ShiftLeft,
  ShiftRight,
  ShiftRightUnsigned,
  Add,
  Subtract,
  Multiply,
  Divide,
  Modulo,
  Elvis,      // a ?: b, however it was spaced
  Subscript,  // a[b]
};

// "&&", "=?=", "[]".
std::string_view spelling(Op op);

// A higher number binds tighter. Binary operators lie between the first two of these.
inline constexpr int kConditionalPrecedence = 0;
inline constexpr int kUnaryPrecedence = 11;
inline constexpr int kPostfixPrecedence = 12;  // a.b, a[b], and a ?: b since HTCondor 23.10.1
inline constexpr int kAtomPrecedence = 13;
int precedence(Op op);

// == != =?= =!= < <= > >=
constexpr bool isComparison(Op op) { return op >= Op::Equal && op <= Op::GreaterEqual; }
// + - * / %
constexpr bool isArithmetic(Op op) { return op >= Op::Add && op <= Op::Modulo; }

// What HTCondor's operators make of values. A subscript needs an evaluation, and is ERROR here.
Value applyOperator(Op op, const Value& operand);
Value applyOperator(Op op, const Value& left, const Value& right);

}  // namespace condor_policy::classad
