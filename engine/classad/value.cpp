#include "engine/classad/value.h"

#include <array>
#include <cmath>
#include <utility>

#include "engine/classad/expr.h"
#include "engine/classad/numbers.h"
#include "engine/classad/walk.h"

namespace condor_policy::classad {

std::string_view typeName(Type type) {
  // In the order of Type.
  static constexpr std::array<std::string_view, 11> kNames = {"undefined", "error",   "unknown", "boolean",
                                                              "integer",   "real",    "string",  "list",
                                                              "classad",   "abstime", "reltime"};
  return kNames[static_cast<std::size_t>(type)];
}

Value Value::string(std::string value) {
  auto text = std::make_shared<const std::string>(std::move(value));
  Value result = borrowedString(*text);
  result.owner_ = std::move(text);
  return result;
}

Value Value::compound(Expr listOrRecord) {
  auto expr = std::make_shared<const Expr>(std::move(listOrRecord));
  Value result =
      borrowedCompound(expr->kind() == Kind::List ? Type::List : Type::Record, expr.get(), nullptr);
  result.owner_ = std::move(expr);
  return result;
}

std::optional<std::int64_t> Value::toInteger() const {
  if (!isNumber()) return std::nullopt;
  return type_ == Type::Real ? truncated(data_.real) : data_.integer;
}

std::optional<std::string> Value::toString() const {
  if (type_ != Type::String) return std::nullopt;
  return std::string(asString());
}

bool operator==(const Value& a, const Value& b) {
  if (a.type() != b.type()) return false;
  switch (a.type()) {
    case Type::Boolean:
    case Type::Integer: return a.asInteger() == b.asInteger();
    case Type::Real:
    case Type::RelativeTime:
      return a.asReal() == b.asReal() || (std::isnan(a.asReal()) && std::isnan(b.asReal()));
    case Type::String: return a.asString() == b.asString();
    case Type::List:
    case Type::Record: return sameExpression(a.asCompound(), b.asCompound());
    case Type::AbsoluteTime:
      return a.asAbsoluteTime().seconds == b.asAbsoluteTime().seconds &&
             a.asAbsoluteTime().offset == b.asAbsoluteTime().offset;
    default: return true;
  }
}

}  // namespace condor_policy::classad
