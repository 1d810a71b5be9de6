// Finds a filter and binds its arguments. Those for numbers and for choosing a value are here too.
#include "engine/repository/jinja/filters.h"

#include <algorithm>
#include <cmath>

#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/yaml.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

std::optional<double> numberIn(const Data& value) {
  if (isNumeric(value)) return realOf(value);
  std::string_view text = trim(value.str());
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::optional<double> number = parseReal(text);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

Data toInteger(const FilterCall& call) {
  if (isWhole(call.subject)) return Data::integer(wholeOf(call.subject));
  if (const auto whole = parseInteger(trim(call.subject.str()))) return Data::integer(*whole);
  const std::optional<double> number = numberIn(call.subject);
  return number ? truncated(*number) : call.get(0, Data::integer(0));
}

Data rounded(const FilterCall& call) {
  const std::int64_t digits = call.whole(0, 0);
  const std::string method = call.text(1, "common");
  if (!isNumeric(call.subject) || digits < 0 || digits > 15) return {};
  if (method == "common" && isWhole(call.subject)) return Data::integer(wholeOf(call.subject));
  if (method == "common")
    return parsedReal(formatted(Data::text(cat("%.", digits, "f")), call.subject).str());
  const double scale = std::pow(10.0, static_cast<double>(digits));
  const double scaled = realOf(call.subject) * scale;
  return arithmetic("/", truncated(method == "ceil" ? std::ceil(scaled) : std::floor(scaled)),
                    Data::real(scale));
}

Data withDefault(const FilterCall& call) {
  Data other = call.arguments.empty() ? Data::text("") : call.arguments.front();
  if (call.subject.is(DataKind::Undefined)) return other;
  const Truth replacesFalse = call.has(1) ? truthOf(call.get(1)) : false;
  const Truth isTrue = truthOf(call.subject);
  if (replacesFalse == false || isTrue == true) return call.subject;
  return replacesFalse && isTrue ? other : Data();
}

Data ternary(const FilterCall& call) {
  if (call.subject.is(DataKind::Null) && call.has(2)) return call.get(2);
  const Truth isTrue = truthOf(call.subject);
  return isTrue ? call.get(*isTrue ? 0 : 1) : Data();
}

Data rangeOf(const FilterCall& call) {
  if (!call.has(0) || !std::ranges::all_of(call.arguments, isWhole)) return {};
  const std::int64_t step = call.whole(2, 1);
  const std::int64_t stop = call.whole(call.has(1) ? 1 : 0, 0);
  Data::Items items;
  for (std::int64_t at = call.has(1) ? call.whole(0, 0) : 0; step > 0 ? at < stop : at > stop;) {
    items.push_back(Data::integer(at));
    if (items.size() > kMaxJinjaValues || __builtin_add_overflow(at, step, &at)) return {};
  }
  return step == 0 ? Data() : Data::list(std::move(items));
}

Data queried(const FilterCall& call) {
  if (!call.has(0) || !call.get(0).isKnown()) return {};
  const std::string plugin = call.text(0);
  const Data::Items terms(call.arguments.begin() + 1, call.arguments.end());
  const Data found = call.context.query(plugin.substr(plugin.rfind('.') + 1), terms);
  if (found.items().size() == 1 && found.items().front().is(DataKind::Undefined))
    return Data::list({Data::map(call.named)["default"]});
  const auto isFollowed = [](const auto& option) { return isWordOf(option.first, "wantlist default"); };
  return std::ranges::all_of(call.named, isFollowed) ? found : Data();
}

Data lookedUp(const FilterCall& call) {
  Data found = queried(call);
  if (!found.is(DataKind::List) || found.items().empty() || Data::map(call.named)["wantlist"].asBoolean())
    return found;
  if (found.items().size() == 1) return found.items().front();
  const auto isText = [](const Data& item) { return item.is(DataKind::Text); };
  return std::ranges::all_of(found.items(), isText) ? Data::text(joined(found.items(), madeAt(","))) : found;
}

Data parsedYaml(const FilterCall& call) {
  if (!call.subject.is(DataKind::Text)) return call.subject;
  const Result<std::vector<Data>> documents = parseYaml(call.subject.asText());
  return documents && documents->size() == 1 ? documents->front() : Data();
}

std::vector<JinjaFilter> valueFilters() {
  return {
      {"default d", "default_value boolean", Need::Nothing, withDefault},
      {"ternary", "true_val false_val none_val", Need::Nothing, ternary},
      {"mandatory", "msg", Need::Kind, [](Call call) { return call.subject; }},
      {"bool", "", Need::Known, [](Call call) { return dataOf(switchOf(call.subject)); }},
      {"int", "default", Need::Known, toInteger},
      {"float", "default", Need::Known,
       [](Call call) {
         const std::optional<double> number = numberIn(call.subject);
         return number ? Data::real(*number) : call.get(0, Data::real(0));
       }},
      {"abs", "", Need::Known,
       [](Call call) {
         if (call.subject.is(DataKind::Real)) return Data::real(std::abs(call.subject.asReal()));
         return arithmetic(realOf(call.subject) < 0 ? "-" : "+", Data::integer(0), call.subject);
       }},
      {"round", "precision method", Need::Known, rounded},
      {"pow", "y", Need::Known,
       [](Call call) {
         return arithmetic("**", arithmetic("/", call.subject, Data::integer(1)), call.get(0));
       }},
      {"to_json", "", Need::Kind, [](Call call) { return Data::text(spelt(call.subject, true)); }},
      {"from_json from_yaml", "", Need::Known, parsedYaml},
      {"(range", "start stop step", Need::Known, rangeOf},
      {"(query (q", "*", Need::Nothing, queried},
      {"(lookup", "*", Need::Nothing, lookedUp},
  };
}

bool bindArguments(const JinjaFilter& filter, FilterCall& call) {
  const auto isUsable = [&filter](const Data& value) {
    return filter.needs == Need::Nothing || (value.isKnown() && !isOpaque(value));
  };
  if (!std::ranges::all_of(call.arguments, isUsable)) return false;
  const std::vector<std::string_view> parameters = splitAny(filter.parameters, " ");
  for (const auto& [name, value] : call.named) {
    if (!isUsable(value)) return false;
    if (filter.parameters == "*") continue;
    const std::size_t index = std::ranges::find(parameters, name) - parameters.begin();
    call.arguments.resize(std::max(call.arguments.size(), index + 1), Data::undefined());
    call.arguments[index] = value;
  }
  return filter.parameters == "*" || call.arguments.size() <= parameters.size();
}

bool prepareSubject(Need needs, Data& subject) {
  if (needs == Need::Nothing) return true;
  if (isOpaque(subject)) return false;
  if (needs == Need::Text) subject = Data::text(printed(subject));
  if (needs == Need::Items) {
    std::optional<Data::Items> items = itemsOf(subject);
    if (!items) return false;
    subject = Data::list(*std::move(items));
  }
  if (needs == Need::Map) return subject.is(DataKind::Map);
  return needs == Need::Text ? isAscii(subject) : needs != Need::Known || subject.isKnown();
}

}  // namespace

Data applyFilter(const std::string& name, FilterCall call) {
  static const auto kByName = byEachName(
      {valueFilters(), textFilters(), patternFilters(), listFilters(), mapFilters(), testFilters()});
  const JinjaFilter* const filter = valueAt(kByName, name);
  if (filter == nullptr || call.context.budget().depth > 3 * kMaxNesting) return {};
  std::size_t work = weightOf(call.subject).value_or(kMaxRenderSteps);
  for (const Data& argument : call.arguments) work += weightOf(argument).value_or(kMaxRenderSteps);
  const Data subject = call.subject;
  if (!call.context.budget().spend(1 + work) || !bindArguments(*filter, call) ||
      !prepareSubject(filter->needs, call.subject))
    return {};
  ++call.context.budget().depth;
  const Data result = filter->apply(call);
  --call.context.budget().depth;
  return bounded(derivedFrom(result, subject), call.context.budget());
}

Data bounded(const Data& value, JinjaBudget& budget) {
  const std::optional<std::size_t> weight = weightOf(value);
  return budget.spend(weight.value_or(kMaxJinjaValues)) && weight ? value : Data();
}

Data memberIn(const Data& owner, const Data& key, JinjaContext& context) {
  const bool isLate = owner.is(DataKind::Text) && !owner.isKnown() && isAscii(key);
  return isLate ? context.lateMember(owner, key.str()) : memberOf(owner, key);
}

Data attributeOf(const Data& owner, const Data& path, JinjaContext& context) {
  if (path.is(DataKind::Undefined)) return owner;
  if (!path.is(DataKind::Text)) return memberIn(owner, path, context);
  Data value = owner;
  for (const std::string_view part : split(path.str(), '.')) {
    const std::optional<std::int64_t> index = parseInteger(part);
    value = context.budget().spend()
                ? memberIn(value, index ? Data::integer(*index) : Data::text(part), context)
                : Data();
  }
  return value;
}

TracedText joined(const Data::Items& items, const TracedText& separator) {
  TracedText text;
  for (const Data& item : items) {
    if (&item != items.data()) text.append(separator);
    text.append(printed(item));
    if (text.size() + 8 * text.segments().size() > kMaxRenderedBytes) return holeFor({});
  }
  return text;
}

}  // namespace condor_policy::repository::jinja
