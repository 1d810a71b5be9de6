#include "engine/classad/call.h"

#include <algorithm>
#include <cstdlib>

#include "engine/classad/numbers.h"
#include "engine/classad/pattern.h"
#include "engine/classad/times.h"
#include "engine/classad/unparse.h"

namespace condor_policy::classad {

Value Call::run() {
  const Function* function = expr_.function();
  if (function == nullptr || !function->releases.include(version()) || count() < function->leastArguments ||
      count() > function->mostArguments) {
    // Of all the functions, only this one makes that a failure, which not even isError() catches.
    if (expr_.isCall("userHome") && function->releases.include(version()))
      return evaluator_.abort(callProblem(expr_.name(), count(), version()).value_or(""));
    if (evaluator_.recorder() == nullptr) return Value::error();
    return fail(callProblem(expr_.name(), count(), version()).value_or(""));
  }
  Value result = seen(function->implementation(*this));
  if (!sawUnknown_) return result;
  return result.isUnknown() || evaluator_.stopped() ? Value::unknown() : because(Value::unknown(), "");
}

Value Call::seen(Value value) {
  sawUnknown_ = sawUnknown_ || value.isUnknown();
  if (isString(value)) evaluator_.charge(stepsForText(value.asString().size()));
  return value;
}

Value Call::argument(std::size_t index) { return seen(evaluator_.evaluate(expr_.child(index), place_)); }

std::vector<Value> Call::arguments() {
  std::vector<Value> values;
  values.reserve(count());
  for (std::size_t index = 0; index < count(); ++index) values.push_back(argument(index));
  return values;
}

Value Call::item(const Value& list, const Expr& node) {
  const auto isTheList = [&](const Expr& given) { return &given == &list.asCompound(); };
  const bool isWrittenHere = std::ranges::any_of(expr_.children(), isTheList);
  const OwnerChange elsewhere(isWrittenHere ? nullptr : evaluator_.recorder());
  return seen(evaluator_.evaluate(node, {place_.current, list.environment()}));
}

std::optional<std::string> Call::text(const Value& value) {
  switch (value.type()) {
    case Type::Undefined:
    case Type::Error:
    case Type::Unknown: return std::nullopt;
    case Type::String: return std::string(value.asString());
    case Type::AbsoluteTime: return formatAbsoluteTime(value.asAbsoluteTime());
    case Type::RelativeTime: return formatRelativeTime(wholeSeconds(value));
    case Type::List:
    case Type::Record: break;
    default: return unparse(value, Style::New);
  }
  const Value whole = evaluator_.owned(value);
  sawUnknown_ = sawUnknown_ || whole.asCompound().hasUnknown();
  std::string written = unparse(whole, Style::New);
  evaluator_.charge(written.size());
  return written;
}

PatternMatch Call::match(const Pattern& pattern, std::string_view subject, std::size_t from,
                         bool nonEmptyHere) {
  if (pattern.problem()) fail("the regular expression is malformed: " + *pattern.problem());
  if (pattern.problem() || evaluator_.stopped()) return {PatternOutcome::Failed};
  PatternMatch found = pattern.match(subject, from, nonEmptyHere, kMaxPatternWork);
  if (found.outcome == PatternOutcome::TooMuchWork) {
    evaluator_.refuse(cat("a regular expression takes more than ", kMaxPatternWork,
                          " tries or too much memory to match, which is the limit"));
  }
  if (!chargeForMatch(found.work)) found.outcome = PatternOutcome::Failed;
  return found;
}

bool Call::chargeForMatch(std::size_t work) {
  constexpr std::size_t kWorkPerStep = 16;
  return evaluator_.charge(1 + work / kWorkPerStep);
}

Value Call::because(Value value, std::string_view cause) {
  if (evaluator_.recorder() != nullptr && !evaluator_.stopped()) evaluator_.recorder()->setCause(cause);
  return value;
}

Value Call::fail(std::string_view cause) { return because(Value::error(), cause); }

bool allAre(Type type, const std::vector<Value>& values) {
  return std::ranges::all_of(values, [type](const Value& value) { return value.type() == type; });
}

int wholeSeconds(const Value& interval) { return truncated<int>(interval.asReal()); }

std::optional<double> convertToReal(const Value& value) {
  if (value.type() == Type::AbsoluteTime) return static_cast<double>(value.asAbsoluteTime().seconds);
  if (value.type() == Type::RelativeTime) return wholeSeconds(value);
  if (!isString(value)) return value.toNumber();
  const std::string digits(value.asString());
  char* end = nullptr;
  const double real = std::strtod(digits.c_str(), &end);
  return end == digits.c_str() ? std::nullopt : std::optional(real);
}

std::optional<std::int64_t> convertToInteger(const Value& value) {
  if (value.isNumber()) return value.toInteger();
  const std::optional<double> real = convertToReal(value);
  return real ? std::optional(truncated(*real)) : std::nullopt;
}

}  // namespace condor_policy::classad
