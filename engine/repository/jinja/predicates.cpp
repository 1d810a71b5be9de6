// What may follow `is`.
#include <algorithm>
#include <map>

#include "engine/repository/jinja/filters.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

template <DataKind... kKinds>
Data isOfKind(const FilterCall& call) {
  // A lone hole may stand for a value of any kind.
  if (call.subject.is(DataKind::Unknown) || call.subject.str() == config::kHoleText) return {};
  return Data::boolean((call.subject.is(kKinds) || ...));
}

template <bool kWanted>
Data isDefinedOrNot(const FilterCall& call) {
  if (call.subject.is(DataKind::Unknown)) return {};
  return Data::boolean(call.subject.is(DataKind::Undefined) != kWanted);
}

template <char... kSign>
Data isOrdered(const FilterCall& call) {
  return dataOf(compare(cat(kSign...), call.subject, call.get(0)));
}

Data leavesRest(const Data& number, const Data& divisor, std::int64_t rest) {
  return isNumeric(number) ? dataOf(areEqual(arithmetic("%", number, divisor), Data::integer(rest))) : Data();
}

// The numbers and words of a version, as Python's LooseVersion has them.
Data versionParts(std::string_view text) {
  Data::Items parts;
  for (std::string_view piece : splitAny(text, ".")) {
    while (!piece.empty()) {
      const std::size_t length = std::ranges::find(piece, !isDigit(piece.front()), isDigit) - piece.begin();
      const std::optional<std::int64_t> number = parseInteger(piece.substr(0, length));
      parts.push_back(number ? Data::integer(*number) : Data::text(piece.substr(0, length)));
      piece.remove_prefix(length);
    }
  }
  return Data::list(std::move(parts));
}

Data isVersion(const FilterCall& call) {
  static const std::map<std::string, std::string> kSigns = {{"lt", "<"},  {"le", "<="}, {"gt", ">"},
                                                            {"ge", ">="}, {"eq", "=="}, {"=", "=="},
                                                            {"ne", "!="}, {"<>", "!="}};
  const std::string word = call.text(1, "==");
  const std::string& sign = kSigns.contains(word) ? kSigns.at(word) : word;
  return dataOf(compare(sign, versionParts(call.subject.str()), versionParts(call.text(0))));
}

Data holdsAll(const Data& container, const Data& list) {
  if (!list.is(DataKind::List) || list.items().size() * container.items().size() > kMaxJinjaValues) return {};
  const auto isHeld = [&container](const Data& item) { return holds(container, item) == true; };
  return Data::boolean(std::ranges::all_of(list.items(), isHeld));
}

}  // namespace

std::vector<JinjaFilter> testFilters() {
  using K = DataKind;
  return {
      {"?defined", "", Need::Nothing, isDefinedOrNot<true>},
      {"?undefined", "", Need::Nothing, isDefinedOrNot<false>},
      {"?none", "", Need::Nothing, isOfKind<K::Null>},
      {"?string", "", Need::Nothing, isOfKind<K::Text>},
      {"?boolean", "", Need::Nothing, isOfKind<K::Boolean>},
      {"?integer", "", Need::Nothing, isOfKind<K::Integer>},
      {"?float", "", Need::Nothing, isOfKind<K::Real>},
      {"?number", "", Need::Nothing, isOfKind<K::Boolean, K::Integer, K::Real>},
      {"?mapping", "", Need::Nothing, isOfKind<K::Map>},
      {"?iterable ?sequence", "", Need::Kind, isOfKind<K::Text, K::List, K::Map>},
      {"?true", "", Need::Known, [](Call call) { return Data::boolean(call.subject.asBoolean()); }},
      {"?false", "", Need::Known,
       [](Call call) { return Data::boolean(call.subject.isSameAs(Data::boolean(false))); }},
      {"?sameas", "other", Need::Known,
       [](Call call) {
         const bool isSingleton = call.get(0).is(K::Boolean) || call.get(0).is(K::Null);
         return isSingleton ? Data::boolean(call.subject.isSameAs(call.get(0))) : Data();
       }},
      {"?truthy", "", Need::Kind, [](Call call) { return dataOf(truthOf(call.subject)); }},
      {"?falsy", "", Need::Kind, [](Call call) { return dataOf(negated(truthOf(call.subject))); }},
      {"?eq ?equalto ?==", "other", Need::Kind, isOrdered<'=', '='>},
      {"?ne ?!=", "other", Need::Kind, isOrdered<'!', '='>},
      {"?lt ?lessthan ?<", "other", Need::Kind, isOrdered<'<'>},
      {"?le ?<=", "other", Need::Kind, isOrdered<'<', '='>},
      {"?gt ?greaterthan ?>", "other", Need::Kind, isOrdered<'>'>},
      {"?ge ?>=", "other", Need::Kind, isOrdered<'>', '='>},
      {"?in", "seq", Need::Kind, isOrdered<'i', 'n'>},
      {"?contains", "value", Need::Kind, [](Call call) { return dataOf(holds(call.subject, call.get(0))); }},
      {"?subset", "b", Need::Known, [](Call call) { return holdsAll(call.get(0), call.subject); }},
      {"?superset", "b", Need::Known, [](Call call) { return holdsAll(call.subject, call.get(0)); }},
      {"?even", "", Need::Known, [](Call call) { return leavesRest(call.subject, Data::integer(2), 0); }},
      {"?odd", "", Need::Known, [](Call call) { return leavesRest(call.subject, Data::integer(2), 1); }},
      {"?divisibleby", "num", Need::Known,
       [](Call call) { return leavesRest(call.subject, call.get(0), 0); }},
      {"?version ?version_compare version_compare", "version operator", Need::Text, isVersion},
  };
}

}  // namespace condor_policy::repository::jinja
