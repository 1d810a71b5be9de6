#include <algorithm>
#include <utility>

#include "engine/classad/call.h"
#include "engine/classad/dialect.h"

namespace condor_policy::classad {
namespace {

constexpr Releases kVersionFunctions = {{8, 9, 9}, CondorVersion{8, 8, 12}};

Value callString(Call& call) {
  const Value value = call.argument(0);
  std::optional<std::string> text = call.text(value);
  return text ? Value::string(*std::move(text)) : value;
}

template <bool Upper>
Value callChangeCase(Call& call) {
  const Value value = call.argument(0);
  const std::optional<std::string> text = call.text(value);
  return text ? Value::string(Upper ? toUpper(*text) : toLower(*text)) : value;
}

Value callStrcat(Call& call) {
  std::string result;
  for (std::size_t i = 0; i < call.count(); ++i) {
    Value value = call.argument(i);
    const std::optional<std::string> text = call.text(value);
    if (!text) return value;
    result += *text;
  }
  return Value::string(std::move(result));
}

// join(separator, items...), join(separator, list) or join(list).
Value callJoin(Call& call) {
  if (call.count() == 0) return Value::borrowedString("");
  const Value last = call.count() <= 2 ? call.argument(call.count() - 1) : Value();
  const bool hasList = last.type() == Type::List;
  const Value first = call.count() > 1 ? call.argument(0) : hasList ? Value::borrowedString("") : last;
  if (first.isError()) return Value::error();
  const std::string separator = call.text(first).value_or("");

  std::string result;
  bool sawUndefined = first.isUndefined();
  bool sawText = false;
  for (std::size_t i = 0; i < (hasList ? itemsOf(last).size() : call.count() - 1); ++i) {
    const Value value = hasList             ? call.item(last, itemsOf(last)[i])
                        : call.count() == 2 ? last
                                            : call.argument(i + 1);
    if (value.isError() || !call.evaluator().charge(stepsForText(separator.size()))) return Value::error();
    const std::optional<std::string> text = call.text(value);
    sawUndefined = sawUndefined || !text;
    sawText = sawText || text;
    // An empty item at the start gets no separator after it.
    if (text) result += result.empty() ? *text : separator + *text;
  }
  if (sawUndefined && (!sawText || !kListsSkipUndefined.include(call.version()))) return Value::undefined();
  return Value::string(std::move(result));
}

Value callSubstr(Call& call) {
  const std::vector<Value> given = call.arguments();
  if (anyIs(Type::Undefined, given)) return Value::undefined();
  if (!isString(given[0]) || given[1].type() != Type::Integer || given.back().type() != Type::Integer) {
    return Value::error();
  }
  const std::string_view text = given[0].asString();
  const std::int64_t size = std::ssize(text);
  // Both count from the end if they are negative, and HTCondor keeps only 32 bits of them.
  const std::int64_t offset = static_cast<int>(given[1].asInteger());
  const std::int64_t length = given.size() == 3 ? static_cast<int>(given[2].asInteger()) : size;
  const std::int64_t begin = std::clamp<std::int64_t>(offset < 0 ? size + offset : offset, 0, size);
  const std::int64_t end = std::clamp(length < 0 ? size + length : begin + length, begin, size);
  return Value::string(std::string(text.substr(begin, end - begin)));
}

int signOf(int order) { return static_cast<int>(order > 0) - static_cast<int>(order < 0); }
int orderWithCase(std::string_view a, std::string_view b) { return signOf(a.compare(b)); }
int orderWithoutCase(std::string_view a, std::string_view b) { return signOf(compareIgnoreCase(a, b)); }

struct DigitRun {
  // Before another digit.
  int zeros = 0;
  int digits = 0;
};

DigitRun digitRunOf(std::string_view text) {
  const std::string_view run = text.substr(0, text.find_first_not_of("0123456789"));
  if (run.empty()) return {};
  return {static_cast<int>(std::min(run.find_first_not_of('0'), run.size() - 1)),
          static_cast<int>(run.size())};
}

// Much as strverscmp: numbers by value, but as fractions if they have leading zeros. The size of the result
// shows through versioncmp().
int orderOfVersions(std::string_view a, std::string_view b) {
  if (a == b) return 0;
  const std::size_t differ = std::ranges::mismatch(a, b).in1 - a.begin();
  const auto byteAt = [differ](std::string_view text) {
    return differ < text.size() ? static_cast<signed char>(text[differ]) : 0;
  };
  const int byBytes = byteAt(a) - byteAt(b);
  std::size_t start = differ;
  while (start > 0 && isDigit(a[start - 1])) --start;
  const DigitRun first = digitRunOf(a.substr(start));
  const DigitRun second = digitRunOf(b.substr(start));
  if (first.digits == 0 || second.digits == 0) return byBytes;
  if (first.zeros != second.zeros) return second.zeros - first.zeros;
  return first.zeros > 0 || first.digits == second.digits ? byBytes : first.digits - second.digits;
}

template <int (*Order)(std::string_view, std::string_view)>
Value callOrder(Call& call) {
  const std::vector<Value> given = call.arguments();
  if (anyIs(Type::Undefined, given)) return Value::undefined();
  const std::optional<std::string> left = call.text(given[0]);
  const std::optional<std::string> right = call.text(given[1]);
  return left && right ? Value::integer(Order(*left, *right)) : Value::error();
}

template <Op Comparison>
Value callCompareVersions(Call& call) {
  Value order = callOrder<orderOfVersions>(call);
  if (order.type() != Type::Integer) return order;
  if (isMiscased(call.expr().name(), call.version()))
    return call.fail(callProblem(call.expr().name(), call.count(), call.version()).value_or(""));
  return applyOperator(Comparison, order, Value::integer(0));
}

Value callVersionInRange(Call& call) {
  const std::vector<Value> given = call.arguments();
  if (given[1].isUndefined() || given[2].isUndefined()) return Value::undefined();
  const std::optional<std::string> version = call.text(given[0]);
  const std::optional<std::string> least = call.text(given[1]);
  const std::optional<std::string> most = call.text(given[2]);
  if (!version || !least || !most) return Value::error();
  return Value::boolean(orderOfVersions(*least, *version) <= 0 && orderOfVersions(*version, *most) <= 0);
}

// With no '@', a user's name is all of the text, and so is a slot's machine.
template <bool IsSlot>
Value callSplitAtSign(Call& call) {
  const Value value = call.argument(0);
  if (!isString(value)) return Value::error();
  const std::string_view text = value.asString();
  std::string_view before = textBefore(text, "@");
  std::string_view after = textAfter(text, "@");
  if (IsSlot && !hasText(text, "@")) std::swap(before, after);
  return call.list({Value::borrowedString(before), Value::borrowedString(after)});
}

Value callSplit(Call& call) {
  const std::vector<Value> given = call.arguments();
  if (!allAre(Type::String, given)) return Value::error();
  const std::string_view separators = given.size() == 2 ? given[1].asString() : ", \t";
  std::string_view rest = given[0].asString();
  std::vector<Value> items;
  // There is an empty item before a separator that repeats the last one that was not a space.
  std::optional<char> lastMark;
  while (!rest.empty() && call.evaluator().charge(1)) {
    const std::string_view item = rest.substr(0, rest.find_first_of(separators));
    rest.remove_prefix(item.size());
    if (!item.empty() || rest.front() == lastMark) items.push_back(Value::borrowedString(item));
    if (rest.empty()) break;
    if (!isSpace(rest.front())) lastMark = rest.front();
    rest.remove_prefix(1);
  }
  return call.list(items);
}

}  // namespace

std::vector<Function> stringFunctions() {
  return {
      {"string", 1, 1, Type::String, callString},
      {"toUpper", 1, 1, Type::String, callChangeCase<true>},
      {"toLower", 1, 1, Type::String, callChangeCase<false>},
      {"strcat", 0, kAnyNumber, Type::String, callStrcat},
      {"join", 0, kAnyNumber, Type::String, callJoin, {{8, 5, 8}}},
      {"substr", 2, 3, Type::String, callSubstr},
      {"strcmp", 2, 2, Type::Integer, callOrder<orderWithCase>},
      {"stricmp", 2, 2, Type::Integer, callOrder<orderWithoutCase>},
      {"versioncmp", 2, 2, Type::Integer, callOrder<orderOfVersions>, kVersionFunctions},
      {"versionLT", 2, 2, Type::Boolean, callCompareVersions<Op::Less>, kVersionFunctions},
      {"versionLE", 2, 2, Type::Boolean, callCompareVersions<Op::LessEqual>, kVersionFunctions},
      {"versionEQ", 2, 2, Type::Boolean, callCompareVersions<Op::Equal>, kVersionFunctions},
      {"versionGE", 2, 2, Type::Boolean, callCompareVersions<Op::GreaterEqual>, kVersionFunctions},
      {"versionGT", 2, 2, Type::Boolean, callCompareVersions<Op::Greater>, kVersionFunctions},
      {"version_in_range", 3, 3, Type::Boolean, callVersionInRange, kVersionFunctions},
      {"splitUserName", 1, 1, Type::List, callSplitAtSign<false>},
      {"splitSlotName", 1, 1, Type::List, callSplitAtSign<true>},
      {"split", 1, 2, Type::List, callSplit},
  };
}

}  // namespace condor_policy::classad
