#include <cmath>

#include "engine/repository/go/functions.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::go {
namespace {

constexpr std::int64_t kMaxCountedItems = 10'000;

// `and` stops at the first that is false, and `or` at the first that is true.
Data firstThatIs(Given a, bool sought) {
  bool isOpen = false;
  for (const Data& each : a) {
    const Truth truth = truthOf(each);
    if (truth == sought) return isOpen && (sought || !each.is(DataKind::Boolean)) ? Data() : each;
    isOpen = isOpen || !truth;
  }
  return isOpen ? Data() : a.back();
}

Truth isAmong(const Data& value, const Data::Items& others) {
  return isTrueOfAny(others, [&value](const Data& other) -> Truth {
    const bool isNested = !value.items().empty() || !value.members().empty();
    if (isNested || !value.isKnown() || !other.isKnown()) return std::nullopt;
    return value.isSameAs(other) || (isNil(value) && isNil(other)) ||
           (isNumber(value) && isNumber(other) && value.asReal() == other.asReal());
  });
}

Truth equalsAnother(Given a) { return isAmong(a[0], {a.begin() + 1, a.end()}); }

Truth isLess(const Data& one, const Data& other) {
  return isNumber(one) && isNumber(other) ? Truth(one.asReal() < other.asReal()) : std::nullopt;
}

Data wholeNumber(const Data& value) {
  if (!value.isKnown() || isNil(value)) return {};
  if (value.is(DataKind::Real))
    return std::abs(value.asReal()) < 1e18 ? Data::integer(static_cast<std::int64_t>(value.asReal()))
                                           : Data();
  return Data::integer(value.is(DataKind::Text) ? parseInteger(value.str()).value_or(0)
                                                : value.asInteger() + (value.asBoolean() ? 1 : 0));
}

Data folded(Given a, std::string_view sign) {
  Data result = wholeNumber(a[0]);
  for (std::size_t at = 1; at < a.size() && result.isKnown(); ++at) {
    const Data whole = wholeNumber(a[at]);
    const std::int64_t left = result.asInteger();
    const std::int64_t right = whole.asInteger();
    if (!whole.isKnown()) return {};
    if (sign == "min" || sign == "max") {
      result = Data::integer(sign == "min" ? std::min(left, right) : std::max(left, right));
    } else if (sign == "/" || sign == "%") {
      result = right > 0 ? Data::integer(sign == "/" ? left / right : left % right) : Data();
    } else {
      result = wholeArithmetic(sign, left, right);
    }
  }
  return result;
}

Data countedUpTo(Given a) {
  if (!a[0].is(DataKind::Integer) || a[0].asInteger() > kMaxCountedItems) return {};
  Data::Items numbers;
  for (std::int64_t number = 0; number < a[0].asInteger(); ++number) numbers.push_back(Data::integer(number));
  return Data::list(std::move(numbers));
}

Data indexed(Given a) {
  Data value = a[0];
  for (std::size_t at = 1; at < a.size(); ++at) {
    const auto place = static_cast<std::size_t>(a[at].asInteger());
    if (!a[at].isKnown() || (value.is(DataKind::List) && place >= value.items().size())) return {};
    value = value.is(DataKind::List) ? value.items()[place] : value[a[at].str()];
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
    if (each.is(DataKind::Unknown)) return {};
    merged = laterWins ? merged.mergedWith(each, true) : each.mergedWith(merged, true);
  }
  return merged;
}

Data joinedLists(Given lists) {
  Data::Items items;
  for (const Data& list : lists) {
    if (!list.is(DataKind::List) || items.size() > kMaxCountedItems) return {};
    addAll(items, list.items());
  }
  return Data::list(std::move(items));
}

Data kindName(const Data& value) {
  switch (value.kind()) {
    case DataKind::Boolean: return Data::text("bool");
    case DataKind::Text: return Data::text("string");
    case DataKind::List: return Data::text("slice");
    case DataKind::Map: return Data::text("map");
    default: return isNil(value) ? Data::text("invalid") : Data();
  }
}

Data isOfKind(Given a) { return dataOf(isAmong(a[0], {kindName(a[1])})); }

Data withItem(const Data& list, const Data& item, bool atEnd) {
  const Data single = Data::list({item});
  return joinedLists({atEnd ? list : single, atEnd ? single : list});
}

}  // namespace

std::vector<GoFunction> dataFunctions() {
  return {
      {"and", 1, [](Given a) { return firstThatIs(a, false); }},
      {"or coalesce", 1, [](Given a) { return firstThatIs(a, true); }},
      {"not empty", 1, [](Given a) { return dataOf(negated(truthOf(a[0]))); }},
      {"eq", 2, [](Given a) { return dataOf(equalsAnother(a)); }},
      {"ne", 2, [](Given a) { return dataOf(negated(equalsAnother(a))); }},
      {"lt", 2, [](Given a) { return dataOf(isLess(a[0], a[1])); }},
      {"ge", 2, [](Given a) { return dataOf(negated(isLess(a[0], a[1]))); }},
      {"gt", 2, [](Given a) { return dataOf(isLess(a[1], a[0])); }},
      {"le", 2, [](Given a) { return dataOf(negated(isLess(a[1], a[0]))); }},
      {"default", 2, [](Given a) { return truthOf(a[1]).value_or(true) ? a[1] : a[0]; }},
      {"required", 2, [](Given a) { return isNil(a[1]) || a[1].isSameAs(Data::text("")) ? Data() : a[1]; }},
      {"fail", 0, [](Given) { return Data::text(""); }},
      {"ternary", 3,
       [](Given a) { return a[2].is(DataKind::Boolean) ? a[a[2].asBoolean() ? 0 : 1] : Data(); }},
      {"int int64 atoi", 1, [](Given a) { return wholeNumber(a[0]); }},
      {"add1", 1,
       [](Given a) {
         return folded({a[0], Data::integer(1)}, "+");
       }},
      {"add", 1, [](Given a) { return folded(a, "+"); }},
      {"sub", 2, [](Given a) { return folded(a, "-"); }},
      {"mul", 1, [](Given a) { return folded(a, "*"); }},
      {"div", 2, [](Given a) { return folded(a, "/"); }},
      {"mod", 2, [](Given a) { return folded(a, "%"); }},
      {"min", 1, [](Given a) { return folded(a, "min"); }},
      {"max", 1, [](Given a) { return folded(a, "max"); }},
      {"until", 1, countedUpTo},
      {"len", 1,
       [](Given a) {
         if (a[0].is(DataKind::Unknown) || a[0].asText().hasHole()) return Data();
         return countOf(a[0].str().size() + a[0].items().size() + a[0].members().size());
       }},
      {"index", 1, indexed},
      {"get", 2,
       [](Given a) {
         const bool isMissing = a[0].find(a[1].str()) == nullptr && a[0].isKnown() && a[1].isKnown();
         return isMissing ? Data::text("") : indexed(a);
       }},
      {"dig", 3,
       [](Given a) {
         Data::Items path(a.begin(), a.end() - 2);
         path.insert(path.begin(), a.back());
         return definedOr(indexed(path), a[a.size() - 2]);
       }},
      {"hasKey", 2,
       [](Given a) {
         if (a[0].is(DataKind::Unknown) || !a[1].isKnown()) return Data();
         return Data::boolean(a[0].find(a[1].str()) != nullptr);
       }},
      {"has", 2,
       [](Given a) { return a[1].is(DataKind::Unknown) ? Data() : dataOf(isAmong(a[0], a[1].items())); }},
      {"list tuple", 0, [](Given a) { return Data::list(a); }},
      {"concat", 0, joinedLists},
      {"append", 2, [](Given a) { return withItem(a[0], a[1], true); }},
      {"prepend", 2, [](Given a) { return withItem(a[0], a[1], false); }},
      {"first", 1, [](Given a) { return a[0].items().empty() ? Data() : a[0].items().front(); }},
      {"last", 1, [](Given a) { return a[0].items().empty() ? Data() : a[0].items().back(); }},
      {"dict", 0, dictionary},
      {"set", 3,
       [](Given a) {
         return a[0].is(DataKind::Map) && a[1].isKnown() ? a[0].with(a[1].str(), a[2]) : Data();
       }},
      {"merge", 1, [](Given a) { return mergedMaps(a, false); }},
      {"mergeOverwrite", 1, [](Given a) { return mergedMaps(a, true); }},
      {"deepCopy", 1, [](Given a) { return a[0]; }},
      {"kindOf", 1, [](Given a) { return kindName(a[0]); }},
      {"kindIs", 2, isOfKind},
      {"typeIs", 2, [](Given a) { return a[0].str() == "string" ? isOfKind(a) : Data(); }},
  };
}

}  // namespace condor_policy::repository::go
