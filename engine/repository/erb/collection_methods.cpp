// Ruby's methods of arrays and hashes that take no block. One that changes its receiver gives the new
// receiver here.
#include <unordered_set>

#include "engine/repository/erb/values.h"
#include "engine/source/text.h"

namespace condor_policy::repository::erb {
namespace {

Data itemsBetween(const Items& items, std::size_t begin, std::size_t end) {
  return Data::list(Items(items.begin() + static_cast<std::ptrdiff_t>(begin),
                          items.begin() + static_cast<std::ptrdiff_t>(end)));
}

Items followedBy(Items items, const Items& more) {
  addAll(items, more);
  return items;
}

Data joined(const Data& self, const Data& separator) {
  TracedText text;
  const Items flat = flattened(self.items());
  for (const Data& item : flat) {
    if (&item != flat.data()) text.append(printed(separator));
    text.append(printed(item));
    if (text.size() > kMaxValueBytes) return {};
  }
  return Data::text(std::move(text));
}

// `uniq`, and the operators of sets.
Data setOperation(std::string_view name, const Data& self, const Data& other) {
  const auto identity = [](const Data& item) { return callMethod(item, "inspect").str(); };
  if (name != "uniq" && !other.is(Is::List)) return {};
  if (!self.isKnown() || !other.isKnown()) return {};
  std::unordered_set<std::string> others;
  for (const Data& item : other.items()) others.insert(identity(item));
  std::unordered_set<std::string> seen;
  Items kept;
  for (const Data& item : name == "|" ? followedBy(self.items(), other.items()) : self.items()) {
    const std::string key = identity(item);
    if (name == "-" ? !others.contains(key)
                    : (name != "&" || others.contains(key)) && seen.insert(key).second)
      kept.push_back(item);
  }
  return Data::list(std::move(kept));
}

Data digInto(Data value, const Items& keys) {
  for (const Data& key : keys) {
    if (!isNil(value)) value = callMethod(value, "[]", {key});
  }
  return value;
}

std::optional<Data> pickingMethod(const Data& self, std::string_view name, const Items& arguments) {
  const Items& items = self.items();
  const Data& first = argumentAt(arguments, 0);
  if (isWordOf(name, "[] slice at fetch")) {
    const bool fetches = name == "fetch";
    const std::optional<std::vector<std::size_t>> picked =
        pickedRange(fetches ? Items{first} : arguments, items.size());
    if (!picked) return Data();
    if (picked->empty()) return !fetches ? Data::null() : arguments.size() > 1 ? arguments[1] : Data();
    const bool single = first.is(Is::Integer) && (fetches || arguments.size() == 1);
    return single ? items[picked->front()] : itemsBetween(items, picked->front(), picked->back());
  }
  if (!isWordOf(name, "first last take drop each_slice")) return std::nullopt;
  if (arguments.empty()) return items.empty() ? Data::null() : name == "last" ? items.back() : items.front();
  if (!first.is(Is::Integer) || first.asInteger() < 0) return Data();
  const std::size_t count = std::min(static_cast<std::size_t>(first.asInteger()), items.size());
  if (name == "each_slice") {
    Items slices;
    for (std::size_t at = 0; count > 0 && at < items.size(); at += count)
      slices.push_back(itemsBetween(items, at, std::min(at + count, items.size())));
    return Data::list(std::move(slices));
  }
  if (name == "last") return itemsBetween(items, items.size() - count, items.size());
  return name == "drop" ? itemsBetween(items, count, items.size()) : itemsBetween(items, 0, count);
}

// Those that look at every item.
Data summaryMethod(const Data& self, std::string_view name, const Items& arguments) {
  const Items& items = self.items();
  if (!arguments.empty()) return {};
  if (isWordOf(name, "sort min max")) {
    const Data sorted = sortedBy(items, items);
    return name == "sort" ? sorted : callMethod(sorted, name == "min" ? "first" : "last");
  }
  if (name == "sum") {
    Data total = Data::integer(0);
    for (const Data& item : items) total = item.is(Is::Integer) ? operate("+", total, item) : Data();
    return total;
  }
  if (name == "to_h") {
    Data::Members members;
    for (const Data& pair : items) {
      const std::optional<std::string> key = pair.items().size() == 2 ? keyOf(pair.items()[0]) : std::nullopt;
      if (!key) return {};
      members.emplace_back(*key, pair.items()[1]);
    }
    return Data::map(std::move(members));
  }
  Items kept;
  for (const Data& item : items) {
    if (isWordOf(name, "each_with_index with_index")) {
      kept.push_back(Data::list({item, countOf(kept.size())}));
    } else if (item.is(Is::Unknown)) {
      return {};
    } else if (name == "compact" ? !isNil(item) : truthOf(item) == true) {
      kept.push_back(item);
    }
  }
  if (name == "any?" || name == "none?") return Data::boolean(kept.empty() == (name == "none?"));
  if (name == "all?") return Data::boolean(kept.size() == items.size());
  return isWordOf(name, "compact each_with_index with_index") ? Data::list(std::move(kept)) : Data();
}

}  // namespace

std::optional<std::vector<std::size_t>> pickedRange(const Items& arguments, std::size_t size) {
  const Items* const range = fieldsOf(argumentAt(arguments, 0), Special::Range);
  const Items& ends = range != nullptr ? *range : arguments;
  const auto usable = [](const Data& end) { return end.is(Is::Integer) && std::abs(end.asReal()) < 1e9; };
  if (!usable(argumentAt(ends, 0)) || (ends.size() > 1 && !usable(ends[1]))) return std::nullopt;
  const auto count = static_cast<std::int64_t>(size);
  const auto fromStart = [count](const Data& end) {
    return end.asInteger() + (end.asInteger() < 0 ? count : 0);
  };
  const std::int64_t begin = fromStart(ends[0]);
  std::int64_t end = begin + 1;
  if (ends.size() > 1) {
    end = range == nullptr ? begin + ends[1].asInteger()
                           : fromStart(ends[1]) + (argumentAt(ends, 2).asBoolean() ? 0 : 1);
  }
  if (begin < 0 || begin > count || (ends.size() == 1 && begin == count) || (range == nullptr && end < begin))
    return std::vector<std::size_t>();
  return {{static_cast<std::size_t>(begin), static_cast<std::size_t>(std::clamp(end, begin, count))}};
}

Data listMethod(const Data& self, std::string_view name, const Items& arguments) {
  const Items& items = self.items();
  const Data& first = argumentAt(arguments, 0);
  if (std::optional<Data> picked = pickingMethod(self, name, arguments)) return *picked;
  if (name == "join" || (name == "*" && first.is(Is::Text))) return joined(self, first);
  if (isWordOf(name, "length size count") && arguments.empty()) return countOf(items.size());
  if (name == "empty?") return Data::boolean(items.empty());
  if (isWordOf(name, "include? member?")) return dataOf(holds(items, first));
  if (isWordOf(name, "to_a to_ary dup clone each map collect entries") && arguments.empty())
    return Data::list(items);
  if (name == "reverse") return Data::list(Items(items.rbegin(), items.rend()));
  if (name == "flatten") return arguments.empty() ? Data::list(flattened(items)) : Data();
  if (isWordOf(name, "+ concat"))
    return first.is(Is::List) ? Data::list(followedBy(items, first.items())) : Data();
  if (isWordOf(name, "<< push append")) return Data::list(followedBy(items, arguments));
  if (isWordOf(name, "unshift prepend")) return Data::list(followedBy(arguments, items));
  if (isWordOf(name, "uniq - | &")) return setOperation(name, self, first);
  if (name == "delete") return setOperation("-", self, Data::list({first}));
  if (name == "clear") return Data::list({});
  if (name == "shift" && arguments.empty()) return itemsBetween(items, items.empty() ? 0 : 1, items.size());
  if (name == "pop" && arguments.empty()) return itemsBetween(items, 0, items.empty() ? 0 : items.size() - 1);
  if (name == "dig") return digInto(self, arguments);
  if (isWordOf(name, "index find_index") && self.isKnown() && first.isKnown()) {
    const auto found =
        std::ranges::find_if(items, [&](const Data& item) { return areEqual(item, first) == true; });
    return found == items.end() ? Data::null() : Data::integer(found - items.begin());
  }
  if (name == "zip" && arguments.size() == 1 && first.is(Is::List)) {
    Items pairs;
    for (const Data& item : items)
      pairs.push_back(Data::list({item, listMethod(first, "[]", {countOf(pairs.size())})}));
    return Data::list(std::move(pairs));
  }
  return summaryMethod(self, name, arguments);
}

Data hashMethod(const Data& self, std::string_view name, const Items& arguments) {
  const Data& first = argumentAt(arguments, 0);
  if (isWordOf(name, "[] fetch key? has_key? include? member? []= store delete")) {
    const std::optional<std::string> key = keyOf(first);
    if (!key) return {};
    const Data* const member = self.find(*key);
    if (name.ends_with('?')) return Data::boolean(member != nullptr);
    if (name == "[]=" || name == "store") return self.with(*key, argumentAt(arguments, 1));
    if (name == "delete") {
      Data::Members rest = self.members();
      std::erase_if(rest, [&key](const auto& one) { return one.first == *key; });
      return Data::map(std::move(rest));
    }
    if (member != nullptr) return *member;
    return name == "[]" ? Data::null() : arguments.size() > 1 ? arguments[1] : Data();
  }
  if (name == "dig") return digInto(self, arguments);
  if (name == "merge" || name == "update")
    return arguments.size() == 1 && first.is(Is::Map) ? self.mergedWith(first, false) : Data();
  if (isWordOf(name, "to_h to_hash dup clone")) return Data::map(self.members());
  const Data pairs = Data::list(itemsOf(self).value_or(Items()));
  if (name == "keys" || name == "values") {
    const std::size_t half = name == "keys" ? 0 : 1;
    return Data::list(mapEach(pairs.items(), [half](const Data& pair) { return pair.items()[half]; }));
  }
  if (isWordOf(name, "value? has_value?"))
    return listMethod(hashMethod(self, "values", {}), "include?", arguments);
  const bool isOfPairs =
      isWordOf(name, "length size count empty? any? none? to_a sort first each map each_with_index");
  return isOfPairs ? listMethod(pairs, name, arguments) : Data();
}

}  // namespace condor_policy::repository::erb
