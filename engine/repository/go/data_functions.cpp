#include <algorithm>
#include <cmath>

#include "engine/repository/go/functions.h"
#include "engine/source/text.h"

namespace condor_policy::repository::go {
namespace {

using Given = const Data::Items&;
constexpr std::int64_t kMaxCountedItems = 10'000;

Data fromTruth(std::optional<bool> truth, bool negated) {
  return truth ? Data::boolean(*truth != negated) : Data();
}

// `and` stops at the first that is false, and `or` at the first that is true.
Data firstThatIs(Given a, bool sought) {
  bool isOpen = false;
  for (const Data& each : a) {
    const std::optional<bool> truth = truthOf(each);
    if (truth == sought) return isOpen && (sought || !each.is(Data::Kind::Boolean)) ? Data() : each;
    isOpen = isOpen || !truth;
  }
  return isOpen ? Data() : a.back();
}

bool isNumber(const Data& value) { return value.is(Data::Kind::Integer) || value.is(Data::Kind::Real); }

std::optional<bool> isAmong(const Data& value, const Data::Items& others, std::size_t first) {
  std::optional<bool> found = false;
  for (std::size_t at = first; at < others.size(); ++at) {
    const Data& other = others[at];
    const bool isNested = !value.items().empty() || !value.members().empty();
    if (isNested || !value.isKnown() || !other.isKnown()) {
      found.reset();
    } else if (value.isSameAs(other) || (isNil(value) && isNil(other)) ||
               (isNumber(value) && isNumber(other) && value.asReal() == other.asReal())) {
      return true;
    }
  }
  return found;
}

Data isLess(const Data& one, const Data& other, bool negated) {
  return isNumber(one) && isNumber(other) ? fromTruth(one.asReal() < other.asReal(), negated) : Data();
}

Data wholeNumber(const Data& value) {
  if (!value.isKnown() || isNil(value)) return {};
  if (value.is(Data::Kind::Real))
    return std::abs(value.asReal()) < 1e18 ? Data::integer(static_cast<std::int64_t>(value.asReal()))
                                           : Data();
  return Data::integer(value.is(Data::Kind::Text) ? parseInteger(value.str()).value_or(0)
                                                  : value.asInteger() + (value.asBoolean() ? 1 : 0));
}

Data folded(Given a, char sign) {
  std::int64_t result = 0;
  for (const Data& each : a) {
    const Data whole = wholeNumber(each);
    const std::int64_t next = whole.asInteger();
    if (!whole.isKnown()) return {};
    if (&each == a.data()) {
      result = next;
    } else if (sign == '<' || sign == '>') {
      result = sign == '<' ? std::min(result, next) : std::max(result, next);
    } else if (sign == '/' || sign == '%') {
      if (next <= 0) return {};
      result = sign == '/' ? result / next : result % next;
    } else if (sign == '+'   ? __builtin_add_overflow(result, next, &result)
               : sign == '-' ? __builtin_sub_overflow(result, next, &result)
                             : __builtin_mul_overflow(result, next, &result)) {
      return {};
    }
  }
  return Data::integer(result);
}

Data countedUpTo(Given a) {
  if (!a[0].is(Data::Kind::Integer) || a[0].asInteger() > kMaxCountedItems) return {};
  Data::Items numbers;
  for (std::int64_t number = 0; number < a[0].asInteger(); ++number) numbers.push_back(Data::integer(number));
  return Data::list(std::move(numbers));
}

Data indexed(Given a) {
  Data value = a[0];
  for (std::size_t at = 1; at < a.size(); ++at) {
    const std::int64_t place = a[at].asInteger();
    if (!a[at].isKnown()) return {};
    if (!value.is(Data::Kind::List)) {
      value = value[a[at].str()];
    } else {
      value = place >= 0 && static_cast<std::size_t>(place) < value.items().size()
                  ? Data(value.items()[place])
                  : Data();
    }
  }
  return value;
}

Data dictionary(Given a) {
  Data::Members members;
  for (std::size_t at = 0; at + 1 < a.size(); at += 2) {
    if (!a[at].isKnown()) return {};
    members.emplace_back(a[at].str(), a[at + 1]);
  }
  return Data::map(std::move(members));
}

Data mergedMaps(Given a, bool laterWins) {
  Data merged = Data::map({});
  for (const Data& each : a) {
    if (each.is(Data::Kind::Unknown)) return {};
    merged = laterWins ? merged.mergedWith(each, true) : each.mergedWith(merged, true);
  }
  return merged;
}

Data joinedLists(Given lists) {
  Data::Items items;
  for (const Data& list : lists) {
    if (!list.is(Data::Kind::List) || items.size() > kMaxCountedItems) return {};
    items.insert(items.end(), list.items().begin(), list.items().end());
  }
  return Data::list(std::move(items));
}

Data kindName(const Data& value) {
  switch (value.kind()) {
    case Data::Kind::Boolean: return Data::text("bool");
    case Data::Kind::Text: return Data::text("string");
    case Data::Kind::List: return Data::text("slice");
    case Data::Kind::Map: return Data::text("map");
    default: return isNil(value) ? Data::text("invalid") : Data();
  }
}

}  // namespace

const GoFunctions& dataFunctions() {
  static const GoFunctions kFunctions = {
      {"and", {1, [](Given a) { return firstThatIs(a, false); }}},
      {"or", {1, [](Given a) { return firstThatIs(a, true); }}},
      {"coalesce", {1, [](Given a) { return firstThatIs(a, true); }}},
      {"not", {1, [](Given a) { return fromTruth(truthOf(a[0]), true); }}},
      {"empty", {1, [](Given a) { return fromTruth(truthOf(a[0]), true); }}},
      {"eq", {2, [](Given a) { return fromTruth(isAmong(a[0], a, 1), false); }}},
      {"ne", {2, [](Given a) { return fromTruth(isAmong(a[0], a, 1), true); }}},
      {"lt", {2, [](Given a) { return isLess(a[0], a[1], false); }}},
      {"ge", {2, [](Given a) { return isLess(a[0], a[1], true); }}},
      {"gt", {2, [](Given a) { return isLess(a[1], a[0], false); }}},
      {"le", {2, [](Given a) { return isLess(a[1], a[0], true); }}},
      {"default", {2, [](Given a) { return truthOf(a[1]).value_or(true) ? a[1] : a[0]; }}},
      {"required", {2, [](Given a) { return isNil(a[1]) || a[1].isSameAs(Data::text("")) ? Data() : a[1]; }}},
      {"fail", {0, [](Given) { return Data::text(""); }}},
      {"ternary",
       {3, [](Given a) { return a[2].is(Data::Kind::Boolean) ? a[a[2].asBoolean() ? 0 : 1] : Data(); }}},
      {"int", {1, [](Given a) { return wholeNumber(a[0]); }}},
      {"int64", {1, [](Given a) { return wholeNumber(a[0]); }}},
      {"atoi", {1, [](Given a) { return wholeNumber(a[0]); }}},
      {"add1",
       {1,
        [](Given a) {
          return folded({a[0], Data::integer(1)}, '+');
        }}},
      {"add", {1, [](Given a) { return folded(a, '+'); }}},
      {"sub", {2, [](Given a) { return folded(a, '-'); }}},
      {"mul", {1, [](Given a) { return folded(a, '*'); }}},
      {"div", {2, [](Given a) { return folded(a, '/'); }}},
      {"mod", {2, [](Given a) { return folded(a, '%'); }}},
      {"min", {1, [](Given a) { return folded(a, '<'); }}},
      {"max", {1, [](Given a) { return folded(a, '>'); }}},
      {"until", {1, countedUpTo}},
      {"len",
       {1,
        [](Given a) {
          const bool isOpen = a[0].is(Data::Kind::Unknown) || a[0].asText().hasHole();
          return isOpen ? Data()
                        : Data::integer(a[0].str().size() + a[0].items().size() + a[0].members().size());
        }}},
      {"index", {1, indexed}},
      {"get",
       {2,
        [](Given a) {
          return a[0].find(a[1].str()) == nullptr && a[0].isKnown() && a[1].isKnown() ? Data::text("")
                                                                                      : indexed(a);
        }}},
      {"dig",
       {3,
        [](Given a) {
          Data::Items path(a.begin(), a.end() - 2);
          path.insert(path.begin(), a.back());
          const Data found = indexed(path);
          return found.is(Data::Kind::Undefined) ? a[a.size() - 2] : found;
        }}},
      {"hasKey",
       {2,
        [](Given a) {
          return a[0].is(Data::Kind::Unknown) || !a[1].isKnown()
                     ? Data()
                     : Data::boolean(a[0].find(a[1].str()) != nullptr);
        }}},
      {"has",
       {2,
        [](Given a) {
          return a[1].is(Data::Kind::Unknown) ? Data() : fromTruth(isAmong(a[0], a[1].items(), 0), false);
        }}},
      {"list", {0, [](Given a) { return Data::list(a); }}},
      {"tuple", {0, [](Given a) { return Data::list(a); }}},
      {"concat", {0, joinedLists}},
      {"append",
       {2,
        [](Given a) {
          return joinedLists({a[0], Data::list({a[1]})});
        }}},
      {"prepend",
       {2,
        [](Given a) {
          return joinedLists({Data::list({a[1]}), a[0]});
        }}},
      {"first", {1, [](Given a) { return a[0].items().empty() ? Data() : a[0].items().front(); }}},
      {"last", {1, [](Given a) { return a[0].items().empty() ? Data() : a[0].items().back(); }}},
      {"dict", {0, dictionary}},
      {"set",
       {3,
        [](Given a) {
          return a[0].is(Data::Kind::Map) && a[1].isKnown() ? a[0].with(a[1].str(), a[2]) : Data();
        }}},
      {"merge", {1, [](Given a) { return mergedMaps(a, false); }}},
      {"mergeOverwrite", {1, [](Given a) { return mergedMaps(a, true); }}},
      {"deepCopy", {1, [](Given a) { return a[0]; }}},
      {"kindOf", {1, [](Given a) { return kindName(a[0]); }}},
      {"kindIs", {2, [](Given a) { return fromTruth(isAmong(a[0], {kindName(a[1])}, 0), false); }}},
      {"typeIs",
       {2,
        [](Given a) {
          return a[0].str() == "string" ? fromTruth(isAmong(a[0], {kindName(a[1])}, 0), false) : Data();
        }}},
  };
  return kFunctions;
}

}  // namespace condor_policy::repository::go
