// Finds a filter and binds its arguments. Those for numbers and for choosing a value are here too.
#include "engine/repository/jinja/filters.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/repository/common/yaml.h"
#include "engine/source/text.h"

namespace condor_policy::repository::jinja {
namespace {

using Needs = JinjaFilter::Needs;

std::optional<double> numberIn(const Data& value) {
  if (isNumber(value)) return realOf(value);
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
  if (!isNumber(call.subject) || digits < 0 || digits > 15) return {};
  if (method == "common" && isWhole(call.subject)) return Data::integer(wholeOf(call.subject));
  if (method == "common") {
    const auto number = parseReal(formatted(Data::text(cat("%.", digits, "f")), call.subject).str());
    return number ? Data::real(*number) : Data();
  }
  const double scale = std::pow(10.0, static_cast<double>(digits));
  const double scaled = realOf(call.subject) * scale;
  return arithmetic("/", truncated(method == "ceil" ? std::ceil(scaled) : std::floor(scaled)),
                    Data::real(scale));
}

Data withDefault(const FilterCall& call) {
  Data other = call.arguments.empty() ? Data::text("") : call.arguments.front();
  if (call.subject.is(Data::Kind::Undefined)) return other;
  const Truth replacesFalse = call.has(1) ? truthOf(call.get(1)) : false;
  const Truth isTrue = truthOf(call.subject);
  if (replacesFalse == false || isTrue == true) return call.subject;
  return replacesFalse && isTrue ? other : Data();
}

Data ternary(const FilterCall& call) {
  if (call.subject.is(Data::Kind::Null) && call.has(2)) return call.get(2);
  const Truth isTrue = truthOf(call.subject);
  return isTrue ? call.get(*isTrue ? 0 : 1) : Data();
}

Data rangeOf(const FilterCall& call) {
  if (!call.has(0) || !std::all_of(call.arguments.begin(), call.arguments.end(), isWhole)) return {};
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
  const Data options = Data::map(call.named);
  if (found.items().size() == 1 && found.items().front().is(Data::Kind::Undefined))
    return Data::list({options["default"]});
  return options.members().size() > (options.find("wantlist") != nullptr ? 1U : 0U) +
                                        (options.find("default") != nullptr ? 1U : 0U)
             ? Data()
             : found;
}

Data lookedUp(const FilterCall& call) {
  Data found = queried(call);
  if (!found.is(Data::Kind::List) || found.items().empty() || Data::map(call.named)["wantlist"].asBoolean())
    return found;
  if (found.items().size() == 1) return found.items().front();
  const bool allText = std::all_of(found.items().begin(), found.items().end(),
                                   [](const Data& item) { return item.is(Data::Kind::Text); });
  return allText ? Data::text(joined(found.items(), Data::text(",").asText())) : found;
}

Data parsedYaml(const FilterCall& call) {
  if (!call.subject.is(Data::Kind::Text)) return call.subject;
  const Result<std::vector<Data>> documents = parseYaml(call.subject.asText());
  return documents && documents->size() == 1 ? documents->front() : Data();
}

std::vector<JinjaFilter> valueFilters() {
  using Call = const FilterCall&;
  return {
      {"default d", "default_value boolean", Needs::Nothing, withDefault},
      {"ternary", "true_val false_val none_val", Needs::Nothing, ternary},
      {"mandatory", "msg", Needs::Kind, [](Call call) { return call.subject; }},
      {"bool", "", Needs::Known, [](Call call) { return dataOf(switchOf(call.subject)); }},
      {"int", "default", Needs::Known, toInteger},
      {"float", "default", Needs::Known,
       [](Call call) {
         const std::optional<double> number = numberIn(call.subject);
         return number ? Data::real(*number) : call.get(0, Data::real(0));
       }},
      {"abs", "", Needs::Known,
       [](Call call) {
         if (call.subject.is(Data::Kind::Real)) return Data::real(std::abs(call.subject.asReal()));
         return arithmetic(realOf(call.subject) < 0 ? "-" : "+", Data::integer(0), call.subject);
       }},
      {"round", "precision method", Needs::Known, rounded},
      {"pow", "y", Needs::Known,
       [](Call call) {
         return arithmetic("**", arithmetic("/", call.subject, Data::integer(1)), call.get(0));
       }},
      {"to_json", "", Needs::Kind, [](Call call) { return Data::text(spelt(call.subject, true)); }},
      {"from_json from_yaml", "", Needs::Known, parsedYaml},
      {"(range", "start stop step", Needs::Known, rangeOf},
      {"(query (q", "*", Needs::Nothing, queried},
      {"(lookup", "*", Needs::Nothing, lookedUp},
  };
}

const JinjaFilter* filterNamed(const std::string& name) {
  static const auto kAll = [] {
    std::map<std::string_view, JinjaFilter> all;
    for (const auto group :
         {valueFilters, textFilters, patternFilters, listFilters, mapFilters, testFilters}) {
      for (const JinjaFilter& filter : group()) {
        for (const std::string_view each : splitAny(filter.names, " ")) all.emplace(each, filter);
      }
    }
    return all;
  }();
  const auto found = kAll.find(name);
  return found != kAll.end() ? &found->second : nullptr;
}

bool bindArguments(const JinjaFilter& filter, FilterCall& call) {
  const auto isUsable = [&filter](const Data& value) {
    return filter.needs == Needs::Nothing || (value.isKnown() && !isOpaque(value));
  };
  if (!std::all_of(call.arguments.begin(), call.arguments.end(), isUsable)) return false;
  const std::vector<std::string_view> parameters = splitAny(filter.parameters, " ");
  for (const auto& [name, value] : call.named) {
    if (!isUsable(value)) return false;
    if (filter.parameters == "*") continue;
    const std::size_t index = std::find(parameters.begin(), parameters.end(), name) - parameters.begin();
    call.arguments.resize(std::max(call.arguments.size(), index + 1), Data::undefined());
    call.arguments[index] = value;
  }
  return filter.parameters == "*" || call.arguments.size() <= parameters.size();
}

bool prepareSubject(Needs needs, Data& subject) {
  if (needs == Needs::Nothing) return true;
  if (isOpaque(subject)) return false;
  if (needs == Needs::Text) subject = Data::text(printed(subject));
  if (needs == Needs::Items) {
    std::optional<Data::Items> items = itemsOf(subject);
    if (!items) return false;
    subject = Data::list(*std::move(items));
  }
  if (needs == Needs::Map) return subject.is(Data::Kind::Map);
  return needs == Needs::Text ? isAscii(subject) : needs != Needs::Known || subject.isKnown();
}

}  // namespace

Data applyFilter(const std::string& name, FilterCall call) {
  const JinjaFilter* const filter = filterNamed(name);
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
  const std::optional<std::size_t> weight = weightOf(result);
  return call.context.budget().spend(weight.value_or(kMaxJinjaValues)) && weight
             ? derivedFrom(result, subject)
             : Data();
}

Data memberIn(const Data& owner, const Data& key, JinjaContext& context) {
  const bool isLate = owner.is(Data::Kind::Text) && !owner.isKnown() && isAscii(key);
  return isLate ? context.lateMember(owner, key.str()) : memberOf(owner, key);
}

Data attributeOf(const Data& owner, const Data& path, JinjaContext& context) {
  if (path.is(Data::Kind::Undefined)) return owner;
  if (!path.is(Data::Kind::Text)) return memberIn(owner, path, context);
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
