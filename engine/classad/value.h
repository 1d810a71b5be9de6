#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace condor_policy::classad {

class Expr;
struct Environment;

// Unknown is ours, not HTCondor's: some value, perhaps UNDEFINED or ERROR, that the input does not settle.
enum class Type : std::uint8_t {
  Undefined,
  Error,
  Unknown,
  Boolean,
  Integer,
  Real,
  String,
  List,
  Record,
  AbsoluteTime,
  RelativeTime
};

// "undefined", "error", "unknown", "boolean", "integer", "real", "string", "list", "classad", "abstime",
// "reltime".
std::string_view typeName(Type type);

struct AbsoluteTime {
  std::int64_t seconds;  // since the epoch
  int offset;            // seconds east of UTC
};

// The result of an evaluation. Immutable and cheap to copy. The default is UNDEFINED.
class Value {
 public:
  Value() = default;
  static Value undefined() { return {}; }
  static Value error() { return Value(Type::Error); }
  static Value unknown() { return Value(Type::Unknown); }
  static Value boolean(bool value) { return Value(Type::Boolean, {.integer = value ? 1 : 0}); }
  static Value integer(std::int64_t value) { return Value(Type::Integer, {.integer = value}); }
  static Value real(double value) { return Value(Type::Real, {.real = value}); }
  static Value string(std::string value);
  static Value absoluteTime(AbsoluteTime time) { return Value(Type::AbsoluteTime, {.time = time}); }
  static Value relativeTime(double seconds) { return Value(Type::RelativeTime, {.real = seconds}); }
  // The value of a List or Record node. Both are lazy: they hold their items unevaluated.
  static Value compound(Expr listOrRecord);

  Type type() const { return type_; }
  bool isUndefined() const { return type_ == Type::Undefined; }
  bool isError() const { return type_ == Type::Error; }
  bool isUnknown() const { return type_ == Type::Unknown; }
  // A boolean, an integer or a real.
  bool isNumber() const { return type_ == Type::Boolean || type_ == Type::Integer || type_ == Type::Real; }

  // The daemons' coercions, as in EvalBool, EvalInteger, EvalFloat and EvalString: booleans, integers and
  // reals convert to each other (a real is truncated), and nothing converts to or from a string.
  std::optional<bool> toBool() const {
    if (!isNumber()) return std::nullopt;
    return type_ == Type::Real ? data_.real != 0 : data_.integer != 0;
  }
  std::optional<std::int64_t> toInteger() const;
  std::optional<double> toNumber() const {
    if (!isNumber()) return std::nullopt;
    return type_ == Type::Real ? data_.real : static_cast<double>(data_.integer);
  }
  std::optional<std::string> toString() const;
  // UNDEFINED, ERROR and Unknown are neither true nor false.
  bool isTrue() const { return toBool() == true; }
  bool isFalse() const { return toBool() == false; }

  // Each of these needs a value of its type. A view lasts as long as the value.
  bool asBoolean() const { return data_.integer != 0; }
  std::int64_t asInteger() const { return data_.integer; }
  double asReal() const { return data_.real; }  // also a relative time's seconds
  std::string_view asString() const { return {data_.string.start, data_.string.size}; }
  AbsoluteTime asAbsoluteTime() const { return data_.time; }
  const Expr& asCompound() const { return *data_.compound.expr; }

  // The same type and the same content, case included. Unlike =?=, it compares lists and ads by their text.
  friend bool operator==(const Value& a, const Value& b);

  // The rest is for the evaluator, whose values point into the ads and so cost nothing to copy.
  static Value borrowedString(std::string_view text) {
    return Value(Type::String, {.string = {text.data(), text.size()}});
  }
  static Value borrowedCompound(Type type, const Expr* expr, const Environment* environment) {
    return Value(type, {.compound = {expr, environment}});
  }
  Value borrowed() const { return Value(type_, data_); }
  bool isBorrowedString() const { return type_ == Type::String && !owner_; }
  const Environment* environment() const { return data_.compound.environment; }

 private:
  struct Text {
    const char* start;
    std::size_t size;
  };
  struct Compound {
    const Expr* expr;
    const Environment* environment;
  };
  union Payload {
    std::int64_t integer;
    double real;
    AbsoluteTime time;
    Text string;
    Compound compound;
  };

  explicit Value(Type type, Payload data = {}) : type_(type), data_(data) {}

  Type type_ = Type::Undefined;
  Payload data_ = {};
  std::shared_ptr<const void> owner_;
};

}  // namespace condor_policy::classad
