#include "engine/repository/common/values.h"

#include <charconv>
#include <cmath>
#include <numeric>

#include "engine/repository/common/output.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository {

Data parsedInteger(std::string_view text) {
  const std::optional<std::int64_t> whole = parseInteger(text);
  return whole ? Data::integer(*whole) : Data();
}

Data parsedReal(std::string_view text) {
  const std::optional<double> real = parseReal(text);
  return real ? Data::real(*real) : Data();
}

Data parsedNumber(std::string_view text) {
  return parseInteger(text) ? parsedInteger(text) : parsedReal(text);
}

Data parsedIntegerLiteral(std::string_view text) {
  const int base = text.starts_with("0x") ? 16 : text.starts_with('0') ? 8 : 10;
  const char* const end = text.data() + text.size();
  std::int64_t whole = 0;
  const auto [stop, error] = std::from_chars(text.data() + (base == 16 ? 2 : 0), end, whole, base);
  return stop == end && error == std::errc() ? Data::integer(whole) : Data();
}

const void* objectOf(const Data& value) {
  if (value.is(DataKind::Text)) return &value.asText();
  if (value.is(DataKind::List)) return &value.items();
  return value.is(DataKind::Map) ? &value.members() : nullptr;
}

Data definedOr(const Data& value, const Data& otherwise) {
  return value.is(DataKind::Undefined) ? otherwise : value;
}

Data::Items oneOrMany(const Data& value) {
  return value.is(DataKind::List) ? value.items() : Data::Items{value};
}

Data::Members sortedMembers(const Data& map) {
  Data::Members members = map.members();
  std::ranges::sort(members, {}, &Data::Members::value_type::first);
  return members;
}

Data withEachPart(const Data& collection, const std::function<Data(const Data&)>& change) {
  if (collection.is(DataKind::List)) return Data::list(mapEach(collection.items(), change));
  Data::Members members = collection.members();
  for (auto& member : members) member.second = change(member.second);
  return Data::map(std::move(members));
}

Data::Items sortedByKeys(const Data::Items& items, const Data::Items& keys,
                         const std::function<bool(const Data&, const Data&)>& isBefore) {
  std::vector<std::size_t> places(items.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, [&](std::size_t a, std::size_t b) { return isBefore(keys[a], keys[b]); });
  return mapEach(places, [&items](std::size_t place) { return items[place]; });
}

Truth isTrueOfAny(const Data::Items& items, const std::function<Truth(const Data&)>& test) {
  Truth any = false;
  for (const Data& item : items) {
    const Truth passes = test(item);
    if (passes == true) return true;
    if (!passes) any.reset();
  }
  return any;
}

Data derivedFrom(const Data& value, const Span& variable) {
  return value.variable() ? value : value.fromVariable(variable);
}

Data derivedFrom(const Data& value, const Data& source) { return derivedFrom(value, source.variable()); }

TracedText citing(const TracedText& text, const Span& variable) {
  if (!variable) return text;
  TracedText cited;
  for (config::Segment segment : text.segments()) {
    if (!segment.variable) segment.variable = variable;
    cited.append(segment.range.of(text.str()), segment);
  }
  return cited;
}

Data wholeArithmetic(std::string_view sign, std::int64_t a, std::int64_t b) {
  std::int64_t result = 1;
  bool overflows = true;
  if (sign == "+") overflows = __builtin_add_overflow(a, b, &result);
  if (sign == "-") overflows = __builtin_sub_overflow(a, b, &result);
  if (sign == "*") overflows = __builtin_mul_overflow(a, b, &result);
  if (sign == "**" && b >= 0 && b <= 64) {
    for (overflows = false; b > 0 && !overflows; --b) overflows = __builtin_mul_overflow(result, a, &result);
  }
  if ((sign == "//" || sign == "%") && b != 0 && a != INT64_MIN) {
    const bool roundsDown = a % b != 0 && (a < 0) != (b < 0);
    return Data::integer(sign == "%" ? a % b + (roundsDown ? b : 0) : a / b - (roundsDown ? 1 : 0));
  }
  return overflows ? Data() : Data::integer(result);
}

Data realArithmetic(std::string_view sign, double a, double b) {
  double result = NAN;
  if (sign == "+") result = a + b;
  if (sign == "-") result = a - b;
  if (sign == "*") result = a * b;
  if (sign == "/" && b != 0) result = a / b;
  if (sign == "**") result = std::pow(a, b);
  if ((sign == "//" || sign == "%") && b != 0) {
    double rest = std::fmod(a, b);
    if (rest != 0 && (rest < 0) != (b < 0)) rest += b;
    result = sign == "%" ? std::copysign(rest, b) : std::copysign(std::round((a - rest) / b), a / b);
  }
  return std::isfinite(result) ? Data::real(result) : Data();
}

bool Bulk::add(const Data& value, bool (*fits)(const Bulk&), int depth) {
  ++values;
  segments += value.asText().segments().size();
  bytes += value.str().size();
  if (!fits(*this) || depth > kMaxNesting) return false;
  for (const Data& item : value.items()) {
    if (!add(item, fits, depth + 1)) return false;
  }
  for (const auto& [key, member] : value.members()) {
    bytes += key.size();
    if (!add(member, fits, depth + 1)) return false;
  }
  return true;
}

}  // namespace condor_policy::repository
