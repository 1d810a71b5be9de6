// Filters for lists and maps.
#include <algorithm>
#include <set>

#include "engine/repository/jinja/filters.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

Data::Items attributesOf(const FilterCall& call, const Data& path) {
  return mapEach(call.subject.items(),
                 [&](const Data& item) { return attributeOf(item, path, call.context); });
}

Data sortKey(const Data& value, bool keepsCase) {
  return !keepsCase && value.is(DataKind::Text) ? Data::text(toLower(value.str())) : value;
}

// Unknown unless the keys are all text, all numbers or all lists of text.
Data sortedBy(const Data::Items& items, Data::Items keys, bool keepsCase, bool reversed) {
  for (Data& key : keys) {
    key = sortKey(key, keepsCase);
    if (!orderOf(key, keys.front()) || !std::ranges::all_of(key.items(), isAscii)) return {};
  }
  return Data::list(sortedByKeys(items, keys, [reversed](const Data& a, const Data& b) {
    return (reversed ? orderOf(b, a) : orderOf(a, b)).value_or(0) < 0;
  }));
}

template <bool kGreatest>
Data extremeOf(const FilterCall& call) {
  return memberOf(sortedBy(call.subject.items(), attributesOf(call, call.get(1)), call.flag(0), kGreatest),
                  Data::integer(0));
}

// The same for values that Python holds equal.
std::string identityOf(const Data& value) {
  if (value.is(DataKind::Text)) return cat('"', value.str());
  return isNumeric(value) ? formatNumber(realOf(value) + 0.0) : spelt(value);
}

Data distinct(const Data::Items& items, const Data::Items& keys, bool keepsCase) {
  std::set<std::string> seen;
  Data::Items kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (!keys[i].isKnown() && items.size() > 1) return {};
    if (seen.insert(identityOf(sortKey(keys[i], keepsCase))).second) kept.push_back(items[i]);
  }
  return Data::list(std::move(kept));
}

// Ansible promises no order for these, so any is as good as that of the first list.
template <bool kShared>
Data comparedSets(const FilterCall& call) {
  if (!call.subject.isKnown() || !call.get(0).is(DataKind::List)) return {};
  std::set<std::string> others;
  for (const Data& item : call.arguments.front().items()) others.insert(identityOf(item));
  Data::Items kept = call.subject.items();
  std::erase_if(kept, [&others](const Data& item) { return others.contains(identityOf(item)) != kShared; });
  return distinct(kept, kept, true);
}

Data mapped(const FilterCall& call) {
  const std::optional<Data::Items> items = itemsOf(call.subject);
  const Data options = Data::map(call.named);
  if (!items || (!call.has(0) && options.find("attribute") == nullptr)) return {};
  return Data::list(mapEach(*items, [&](const Data& item) {
    if (!call.has(0))
      return definedOr(attributeOf(item, options["attribute"], call.context), options["default"]);
    return applyFilter(call.text(0),
                       {call.context, item, {call.arguments.begin() + 1, call.arguments.end()}, call.named});
  }));
}

template <bool kByAttribute, bool kKeeps>
Data selected(const FilterCall& call) {
  constexpr std::size_t kTest = kByAttribute ? 1 : 0;
  Data::Items kept;
  for (const Data& item : call.subject.items()) {
    Data value = kByAttribute ? attributeOf(item, call.get(0), call.context) : item;
    if (call.has(kTest))
      value = applyFilter(
          '?' + call.text(kTest),
          {call.context, value, {call.arguments.begin() + kTest + 1, call.arguments.end()}, call.named});
    const Truth passes = truthOf(value);
    if (!passes) return {};
    if (*passes == kKeeps) kept.push_back(item);
  }
  return Data::list(std::move(kept));
}

bool addFlattened(const Data& list, std::int64_t levels, Data::Items& flat) {
  for (const Data& item : list.items()) {
    if (isOpaque(item)) return false;
    if (item.is(DataKind::List) && levels > 0) {
      if (!addFlattened(item, levels - 1, flat)) return false;
    } else if (!item.is(DataKind::Null)) {
      flat.push_back(derivedFrom(item, list));
    }
  }
  return true;
}

Data zipped(const FilterCall& call) {
  if (!call.get(0).is(DataKind::List)) return {};
  const Data::Items& others = call.arguments.front().items();
  Data::Items pairs;
  for (std::size_t i = 0; i < std::min(others.size(), call.subject.items().size()); ++i)
    pairs.push_back(Data::list({call.subject.items()[i], others[i]}));
  return Data::list(std::move(pairs));
}

Data productOf(const FilterCall& call) {
  const Data others = call.get(0);
  if (!others.is(DataKind::List) || others.items().size() * call.subject.items().size() > kMaxJinjaValues)
    return {};
  Data::Items pairs;
  for (const Data& item : call.subject.items()) {
    for (const Data& other : others.items()) pairs.push_back(Data::list({item, other}));
  }
  return Data::list(std::move(pairs));
}

Data summed(const FilterCall& call) {
  Data total = call.get(1, Data::integer(0));
  for (const Data& value : attributesOf(call, call.get(0)))
    total = call.context.budget().spend(total.items().size() + total.str().size())
                ? arithmetic("+", total, value)
                : Data();
  return total;
}

Data extracted(const FilterCall& call) {
  Data value = memberIn(call.get(0, {}), call.subject, call.context);
  if (!call.has(1)) return value;
  for (const Data& key : oneOrMany(call.get(1))) value = memberIn(value, key, call.context);
  return value;
}

Data pairsOf(const FilterCall& call) {
  Data::Items pairs;
  for (const auto& [key, value] : call.subject.members())
    pairs.push_back(Data::list({derivedFrom(Data::text(key), value), value}));
  return Data::list(std::move(pairs));
}

Data valuesOf(const FilterCall& call) {
  return Data::list(mapEach(call.subject.members(), &Data::Members::value_type::second));
}

Data sortedPairs(const FilterCall& call) {
  const Data::Items keys = call.text(1) == "value" ? valuesOf(call).items() : *itemsOf(call.subject);
  return sortedBy(pairsOf(call).items(), keys, call.flag(0), call.flag(2));
}

Data mapToItems(const FilterCall& call) {
  Data::Items items;
  for (const auto& [key, value] : call.subject.members())
    items.push_back(Data::map(
        {{call.text(0, "key"), derivedFrom(Data::text(key), value)}, {call.text(1, "value"), value}}));
  return Data::list(std::move(items));
}

Data mapOfPairs(const Data::Items& pairs, const Data& keyName, const Data& valueName) {
  Data::Members members;
  for (const Data& pair : pairs) {
    const Data key = memberOf(pair, keyName);
    if (!isAscii(key)) return {};
    members.emplace_back(key.str(), memberOf(pair, valueName));
  }
  return Data::map(std::move(members));
}

Data newMap(const FilterCall& call) {
  Data start = call.arguments.empty() ? Data::map({}) : call.arguments.front();
  if (start.is(DataKind::List)) start = mapOfPairs(start.items(), Data::integer(0), Data::integer(1));
  return start.is(DataKind::Map) ? start.mergedWith(Data::map(call.named), false) : Data();
}

Data combined(const FilterCall& call) {
  const Data options = Data::map(call.named);
  Data::Items maps;
  if (options.find("list_merge") != nullptr || !options.isKnown() ||
      !addFlattened(Data::list({call.subject}), 1, maps) ||
      !addFlattened(Data::list(call.arguments), 1, maps))
    return {};
  Data all = Data::map({});
  for (const Data& map : maps) {
    if (!map.is(DataKind::Map) || !call.context.budget().spend(all.members().size())) return {};
    all = all.mergedWith(map, truthOf(options["recursive"]) == true);
  }
  return all;
}

}  // namespace

std::vector<JinjaFilter> listFilters() {
  return {
      {"length count", "", Need::Items, [](Call call) { return countOf(call.subject.items().size()); }},
      {"list", "", Need::Items, [](Call call) { return call.subject; }},
      {"first", "", Need::Items, [](Call call) { return memberOf(call.subject, Data::integer(0)); }},
      {"last", "", Need::Items, [](Call call) { return memberOf(call.subject, Data::integer(-1)); }},
      {"reverse", "", Need::Kind,
       [](Call call) { return sliceOf(call.subject, Data::null(), Data::null(), Data::integer(-1)); }},
      {"join", "d attribute", Need::Items,
       [](Call call) {
         return Data::text(joined(attributesOf(call, call.get(1)), printed(call.get(0, Data::text("")))));
       }},
      {"sort", "reverse case_sensitive attribute", Need::Items,
       [](Call call) {
         return sortedBy(call.subject.items(), attributesOf(call, call.get(2)), call.flag(1), call.flag(0));
       }},
      {"min", "case_sensitive attribute", Need::Items, extremeOf<false>},
      {"max", "case_sensitive attribute", Need::Items, extremeOf<true>},
      {"sum", "attribute start", Need::Items, summed},
      {"unique", "case_sensitive attribute", Need::Items,
       [](Call call) {
         return distinct(call.subject.items(), attributesOf(call, call.get(1)), call.flag(0));
       }},
      {"union", "b", Need::Items,
       [](Call call) {
         const Data all = arithmetic("+", call.subject, call.get(0));
         return isOpaque(all) ? all : distinct(all.items(), all.items(), true);
       }},
      {"intersect", "b", Need::Items, comparedSets<true>},
      {"difference", "b", Need::Items, comparedSets<false>},
      {"map", "*", Need::Nothing, mapped},
      {"select", "*", Need::Items, selected<false, true>},
      {"reject", "*", Need::Items, selected<false, false>},
      {"selectattr", "*", Need::Items, selected<true, true>},
      {"rejectattr", "*", Need::Items, selected<true, false>},
      {"flatten", "levels", Need::Items,
       [](Call call) {
         Data::Items flat;
         return addFlattened(call.subject, call.whole(0, kMaxNesting), flat) ? Data::list(std::move(flat))
                                                                             : Data();
       }},
      {"zip", "b", Need::Items, zipped},
      {"product", "b", Need::Items, productOf},
      {"extract", "container morekeys", Need::Nothing, extracted},
      {".index", "value", Need::Known,
       [](Call call) {
         const Data::Items& items = call.subject.items();
         const auto found = std::ranges::find_if(
             items, [&call](const Data& item) { return areEqual(item, call.get(0)) == true; });
         return found != items.end() ? Data::integer(found - items.begin()) : Data();
       }},
  };
}

std::vector<JinjaFilter> mapFilters() {
  return {
      {"items .items .iteritems", "", Need::Map, pairsOf},
      {".keys", "", Need::Map, [](Call call) { return Data::list(*itemsOf(call.subject)); }},
      {".values", "", Need::Map, valuesOf},
      {".get", "key default", Need::Nothing,
       [](Call call) {
         if (isOpaque(call.subject)) return Data();
         return definedOr(memberIn(call.subject, call.get(0), call.context),
                          call.arguments.size() > 1 ? call.arguments[1] : Data::null());
       }},
      {"dictsort", "case_sensitive by reverse", Need::Map, sortedPairs},
      {"dict2items", "key_name value_name", Need::Map, mapToItems},
      {"items2dict", "key_name value_name", Need::Items,
       [](Call call) {
         return mapOfPairs(call.subject.items(), call.get(0, Data::text("key")),
                           call.get(1, Data::text("value")));
       }},
      {"combine", "*", Need::Nothing, combined},
      {"(dict (namespace", "*", Need::Nothing, newMap},
  };
}

}  // namespace condor_policy::repository::jinja
