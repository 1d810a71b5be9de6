#include <algorithm>
#include <cfloat>
#include <set>

#include "engine/classad/call.h"
#include "engine/classad/dialect.h"
#include "engine/classad/numbers.h"
#include "engine/source/byte_set.h"

// Lists that are written as one string: "a, b, c".
namespace condor_policy::classad {
namespace {

constexpr Releases kSubsetFunctions = {{10, 6, 0}, CondorVersion{10, 0, 6}};

// Of (list) or (list, separators).
std::vector<std::string_view> itemsOfOnlyList(const std::vector<Value>& given) {
  return splitTrimmed(given[0].asString(), given.size() == 2 ? given[1].asString() : ", ");
}

Value callStringListSize(Call& call) {
  const std::vector<Value> given = call.arguments();
  return allAre(Type::String, given) ? Value::integer(std::ssize(itemsOfOnlyList(given))) : Value::error();
}

enum class ListSummary { Sum, Average, Least, Greatest };

template <ListSummary Wanted>
Value callStringListSummary(Call& call) {
  const std::vector<Value> given = call.arguments();
  if (!allAre(Type::String, given)) return Value::error();
  const std::vector<std::string_view> items = itemsOfOnlyList(given);
  const bool adds = Wanted == ListSummary::Sum || Wanted == ListSummary::Average;
  if (items.empty()) return adds ? Value::real(0) : Value::undefined();
  // HTCondor takes FLT_MIN, which is just above zero, for the least number.
  double result = adds ? 0 : Wanted == ListSummary::Least ? FLT_MAX : FLT_MIN;
  bool isReal = false;
  for (const std::string_view item : items) {
    const std::optional<double> number = convertToReal(Value::borrowedString(item));
    if (!number) return call.fail(cat('\'', item, "' is not a number"));
    isReal = isReal || item.find_first_not_of("+-0123456789") != std::string_view::npos;
    if (adds) result += *number;
    if (Wanted == ListSummary::Least) result = std::min(result, *number);
    if (Wanted == ListSummary::Greatest) result = std::max(result, *number);
  }
  if (Wanted == ListSummary::Average) result /= static_cast<double>(items.size());
  return isReal ? Value::real(result) : Value::integer(truncated(result));
}

// (item or list, list, separators), of which one list may be UNDEFINED and then counts as empty.
struct Membership {
  std::string_view wanted;
  std::string_view list;
  std::string_view separators;
};

Result<Membership, Value> membershipOf(const Call& call, const std::vector<Value>& given) {
  const auto isAcceptable = [&](const Value& value) {
    return isString(value) || (value.isUndefined() && kListsSkipUndefined.include(call.version()));
  };
  if (!std::ranges::all_of(given, isAcceptable)) return Value::error();
  if (given[0].isUndefined() && given[1].isUndefined()) return Value::undefined();
  const auto textAt = [&](std::size_t at, std::string_view otherwise) {
    return at < given.size() && isString(given[at]) ? given[at].asString() : otherwise;
  };
  return Membership{textAt(0, ""), textAt(1, ""), textAt(2, ", \t\r\n")};
}

template <typename Equal>
Value callStringListMember(Call& call) {
  const std::vector<Value> given = call.arguments();
  const Result<Membership, Value> asked = membershipOf(call, given);
  if (!asked) return asked.error();
  // Policies ask this of every slot, so it makes no list of the items.
  const ByteSet isSeparator(asked->separators);
  for (const auto* begin = asked->list.begin();;) {
    const auto* const end = std::find_if(begin, asked->list.end(), isSeparator);
    const std::string_view item = trim({begin, end});
    if (!item.empty() && Equal()(item, asked->wanted)) return Value::boolean(true);
    if (end == asked->list.end()) return Value::boolean(false);
    begin = end + 1;
  }
}

template <typename Less>
Value callStringListSubset(Call& call) {
  const std::vector<Value> given = call.arguments();
  const Result<Membership, Value> asked = membershipOf(call, given);
  if (!asked) return asked.error();
  const std::vector<std::string_view> wanted = splitTrimmed(asked->wanted, asked->separators);
  // "" is a subset of anything, but "," of nothing.
  if (wanted.empty()) return Value::boolean(asked->wanted.empty());
  const std::vector<std::string_view> items = splitTrimmed(asked->list, asked->separators);
  const std::set<std::string_view, Less> offered(items.begin(), items.end());
  return Value::boolean(
      std::ranges::all_of(wanted, [&](std::string_view item) { return offered.contains(item); }));
}

// Alone among these, it does not trim the items.
Value callStringListsIntersect(Call& call) {
  const std::vector<Value> given = call.arguments();
  if (anyIs(Type::Error, given)) return call.evaluator().recover(Value::error());
  if (anyIs(Type::Undefined, given)) return Value::undefined();
  if (!allAre(Type::String, given)) return Value::error();
  const std::string_view separators =
      given.size() == 3 && !given[2].asString().empty() ? given[2].asString() : " ,";
  const std::vector<std::string_view> first = splitAny(given[0].asString(), separators);
  const std::vector<std::string_view> second = splitAny(given[1].asString(), separators);
  const std::set<std::string_view> offered(second.begin(), second.end());
  return Value::boolean(
      std::ranges::any_of(first, [&](std::string_view item) { return offered.contains(item); }));
}

}  // namespace

std::vector<Function> stringListFunctions() {
  return {
      {"stringListSize", 1, 2, Type::Integer, callStringListSize},
      {"stringListSum", 1, 2, {}, callStringListSummary<ListSummary::Sum>},
      {"stringListAvg", 1, 2, {}, callStringListSummary<ListSummary::Average>},
      {"stringListMin", 1, 2, {}, callStringListSummary<ListSummary::Least>},
      {"stringListMax", 1, 2, {}, callStringListSummary<ListSummary::Greatest>},
      {"stringListMember", 2, 3, Type::Boolean, callStringListMember<std::equal_to<>>},
      {"stringListIMember", 2, 3, Type::Boolean, callStringListMember<EqualIgnoreCase>},
      {"stringListSubsetMatch", 2, 3, Type::Boolean, callStringListSubset<std::less<>>, kSubsetFunctions},
      {"stringListISubsetMatch", 2, 3, Type::Boolean, callStringListSubset<LessIgnoreCase>, kSubsetFunctions},
      {"stringListsIntersect", 2, 3, Type::Boolean, callStringListsIntersect},
  };
}

}  // namespace condor_policy::classad
