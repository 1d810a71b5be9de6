#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/classad/evaluator.h"
#include "engine/classad/functions.h"
#include "engine/source/collections.h"
#include "engine/source/result.h"

namespace condor_policy::classad {

class Pattern;
struct PatternMatch;

constexpr std::size_t stepsForText(std::size_t bytes) { return bytes / 32; }

// A function's view of one call. It evaluates its own arguments, as it needs them. If any of them is Unknown
// so is the result, whatever the function makes of it.
class Call {
 public:
  Call(Evaluator& evaluator, const Expr& expr, Place place)
      : evaluator_(evaluator), expr_(expr), place_(place) {}

  Value run();

  Evaluator& evaluator() const { return evaluator_; }
  const Expr& expr() const { return expr_; }
  Place place() const { return place_; }
  CondorVersion version() const { return evaluator_.context().version; }

  std::size_t count() const { return expr_.children().size(); }
  Value argument(std::size_t index);
  std::vector<Value> arguments();
  // An item of a list, evaluated in the caller's ad.
  Value item(const Value& list, const Expr& node);
  // Takes note of a value that was obtained in another way.
  Value seen(Value value);

  // As string() converts; nothing for UNDEFINED and ERROR.
  std::optional<std::string> text(const Value& value);
  Value list(const std::vector<Value>& items) { return evaluator_.makeList(items, place_); }
  // Within the limit on work. A pattern that does not compile has Failed.
  PatternMatch match(const Pattern& pattern, std::string_view subject, std::size_t from = 0,
                     bool nonEmptyHere = false);
  // As Evaluator::charge(), for the work of a match.
  bool chargeForMatch(std::size_t work);

  // ERROR, with the cause for the trace.
  Value fail(std::string_view cause);
  // Likewise for any value.
  Value because(Value value, std::string_view cause);

 private:
  Evaluator& evaluator_;
  const Expr& expr_;
  Place place_;
  bool sawUnknown_ = false;
};

inline std::span<const Expr> itemsOf(const Value& list) { return list.asCompound().children(); }
inline bool isString(const Value& value) { return value.type() == Type::String; }
// UNDEFINED stays so, and anything else is ERROR.
inline Value undefinedOrError(const Value& value) { return value.isUndefined() ? value : Value::error(); }
inline bool anyIs(Type type, const std::vector<Value>& values) { return hasItem(values, type, &Value::type); }
bool allAre(Type type, const std::vector<Value>& values);
// What HTCondor keeps of a relative time when it converts one: 32 bits, and no fraction.
int wholeSeconds(const Value& interval);
// As real() and int() convert.
std::optional<double> convertToReal(const Value& value);
std::optional<std::int64_t> convertToInteger(const Value& value);

// Whether it is versionGE() or its like in a letter case that this release does not take.
bool isMiscased(std::string_view name, CondorVersion version);

// The table of functions, by the file that has them.
std::vector<Function> adFunctions();
std::vector<Function> argumentFunctions();
std::vector<Function> listFunctions();
std::vector<Function> numberFunctions();
std::vector<Function> patternFunctions();
std::vector<Function> stringFunctions();
std::vector<Function> stringListFunctions();
std::vector<Function> timeFunctions();

}  // namespace condor_policy::classad
