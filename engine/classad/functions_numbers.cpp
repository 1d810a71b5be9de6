#include <cmath>

#include "engine/classad/call.h"
#include "engine/classad/numbers.h"

// Types, conversions and arithmetic.
namespace condor_policy::classad {
namespace {

template <Type Wanted>
Value callIsType(Call& call) {
  return Value::boolean(call.argument(0).type() == Wanted);
}

Value callInt(Call& call) {
  const Value value = call.argument(0);
  const std::optional<std::int64_t> integer = convertToInteger(value);
  return integer ? Value::integer(*integer) : undefinedOrError(value);
}

Value callReal(Call& call) {
  const Value value = call.argument(0);
  const std::optional<double> real = convertToReal(value);
  return real ? Value::real(*real) : undefinedOrError(value);
}

Value callBool(Call& call) {
  const Value value = call.argument(0);
  if (value.isNumber()) return Value::boolean(value.isTrue());
  if (value.type() == Type::RelativeTime) return Value::boolean(wholeSeconds(value) != 0);
  if (!isString(value)) return undefinedOrError(value);
  if (equalsIgnoreCase(value.asString(), "true")) return Value::boolean(true);
  if (equalsIgnoreCase(value.asString(), "false")) return Value::boolean(false);
  return call.because(Value::undefined(), R"(bool() knows only the strings "true" and "false")");
}

enum class RoundingWay { Down, Up, ToEven };

template <RoundingWay Way>
Value callRound(Call& call) {
  Value value = call.argument(0);
  if (value.type() == Type::Integer) return value;
  const std::optional<double> real = convertToReal(value);
  if (!real) return Value::error();
  if (Way == RoundingWay::ToEven) return Value::integer(truncated(std::rint(*real)));
  return Value::integer(truncated(Way == RoundingWay::Down ? std::floor(*real) : std::ceil(*real)));
}

Value callPow(Call& call) {
  const std::vector<Value> given = call.arguments();
  const std::optional<double> base = convertToReal(given[0]);
  const std::optional<double> exponent = convertToReal(given[1]);
  if (!base || !exponent) return Value::error();
  const double power = std::pow(*base, *exponent);
  // HTCondor rounds as if the power could not be negative.
  return allAre(Type::Integer, given) && *exponent >= 0 ? Value::integer(truncated(power + 0.5))
                                                        : Value::real(power);
}

Value nextMultiple(const Value& amount, const Value& step) {
  constexpr double kNegligible = 1e-8;
  const std::optional<double> realStep = convertToReal(step);
  if (!realStep) return Value::error();
  if (std::fabs(*realStep) <= kNegligible) return amount;
  if (amount.type() != Type::Integer || step.type() != Type::Integer) {
    return Value::real(std::ceil(*convertToReal(amount) / *realStep) * *realStep);
  }
  const Value raised = Value::integer(wrappingAdd(amount.asInteger(), wrappingSubtract(step.asInteger(), 1)));
  return applyOperator(Op::Multiply, applyOperator(Op::Divide, raised, step), step);
}

Value callQuantize(Call& call) {
  const Value amount = call.argument(0);
  const Value steps = call.argument(1);
  const std::optional<double> wanted = convertToReal(amount);
  if (!wanted) return Value::error();
  if (steps.type() != Type::List) return nextMultiple(amount, steps);
  Value step = Value::integer(0);
  for (const Expr& item : itemsOf(steps)) {
    step = call.item(steps, item);
    const std::optional<double> offered = convertToReal(step);
    if (!offered) return Value::error();
    if (*offered >= *wanted) return step;
  }
  return nextMultiple(amount, step);
}

Value callRandom(Call& call) {
  const Value bound = call.count() == 0 ? Value::real(1) : call.argument(0);
  const bool isInteger = bound.type() == Type::Integer;
  if (!isInteger && bound.type() != Type::Real) return Value::error();
  const double most = isInteger ? static_cast<int>(bound.asInteger()) : bound.asReal();
  if (most <= 0) return call.evaluator().abort("random() needs a number above 0");
  const std::optional<double> draw = call.evaluator().draw();
  if (!draw) return call.because(Value::unknown(), "it is random");
  return isInteger ? Value::integer(truncated(*draw * most)) : Value::real(*draw * most);
}

}  // namespace

std::vector<Function> numberFunctions() {
  return {
      {"isUndefined", 1, 1, Type::Boolean, callIsType<Type::Undefined>},
      {"isError", 1, 1, Type::Boolean, callIsType<Type::Error>},
      {"isBoolean", 1, 1, Type::Boolean, callIsType<Type::Boolean>},
      {"isInteger", 1, 1, Type::Boolean, callIsType<Type::Integer>},
      {"isReal", 1, 1, Type::Boolean, callIsType<Type::Real>},
      {"isString", 1, 1, Type::Boolean, callIsType<Type::String>},
      {"isList", 1, 1, Type::Boolean, callIsType<Type::List>},
      {"isClassAd", 1, 1, Type::Boolean, callIsType<Type::Record>},
      {"isAbstime", 1, 1, Type::Boolean, callIsType<Type::AbsoluteTime>},
      {"isReltime", 1, 1, Type::Boolean, callIsType<Type::RelativeTime>},
      {"int", 1, 1, Type::Integer, callInt},
      {"real", 1, 1, Type::Real, callReal},
      {"bool", 1, 1, Type::Boolean, callBool},
      {"floor", 1, 1, Type::Integer, callRound<RoundingWay::Down>},
      {"ceil", 1, 1, Type::Integer, callRound<RoundingWay::Up>},
      {"ceiling", 1, 1, Type::Integer, callRound<RoundingWay::Up>},
      {"round", 1, 1, Type::Integer, callRound<RoundingWay::ToEven>},
      {"pow", 2, 2, {}, callPow},
      {"quantize", 2, 2, {}, callQuantize},
      {"random", 0, 1, {}, callRandom},
  };
}

}  // namespace condor_policy::classad
