// Terraform's functions and operators. Many do just what one of Jinja's filters does.
#include <algorithm>
#include <cmath>
#include <map>

#include "engine/repository/jinja/filters.h"
#include "engine/repository/terraform/evaluator.h"
#include "engine/source/text.h"

namespace condor_policy::repository::terraform {
namespace {

// Terraform has one kind of number, and converts text to it.
Data asNumber(const Data& value) {
  const std::optional<double> real = value.is(DataKind::Real) ? value.asReal() : parseReal(value.str());
  if (!real || !std::isfinite(*real)) return value.is(DataKind::Integer) ? value : Data();
  return *real == std::floor(*real) ? jinja::truncated(*real) : Data::real(*real);
}

Data applyOperator(const std::string& sign, const Data& left, const Data& right) {
  if (sign == "&&" || sign == "||") {
    const bool decisive = sign == "||";
    if (asCondition(left) == decisive || asCondition(right) == decisive) return Data::boolean(decisive);
    return asCondition(left) && asCondition(right) ? Data::boolean(!decisive) : Data();
  }
  if (sign == "==" || sign == "!=") return dataOf(jinja::compare(sign, left, right));
  const Data a = asNumber(left);
  const Data b = asNumber(right);
  if (!a.isKnown() || !b.isKnown() || (sign == "%" && (a.asReal() < 0 || b.asReal() < 0))) return {};
  return sign.starts_with('<') || sign.starts_with('>') ? dataOf(jinja::compare(sign, a, b))
                                                        : asNumber(jinja::arithmetic(sign, a, b));
}

Data asStrings(const Data& list) {
  const auto convert = [&list](const Data& item) { return Data::text(asString(derivedFrom(item, list))); };
  return list.is(DataKind::List) ? withEachPart(list, convert) : Data();
}

Data firstUsable(const std::string& name, const Data::Items& arguments) {
  for (const Data& value : arguments) {
    const bool isEmpty = value.is(DataKind::Null) || (value.is(DataKind::Text) && value.str().empty());
    if (!(name == "try" ? value.is(DataKind::Undefined) : isEmpty)) return value;
  }
  return {};
}

// Nothing if it is another function.
std::optional<Data> applyConversion(const std::string& name, const Data& value) {
  if (name == "!") return dataOf(negated(asCondition(value)));
  if (name == "-") return applyOperator("-", Data::integer(0), value);
  if (name == "tobool") return dataOf(asCondition(value));
  if (name == "tostring") return Data::text(asString(value));
  if (name == "tonumber") return asNumber(value);
  if (isWordOf(name, "sensitive nonsensitive tolist tomap abspath")) return value;
  if (name == "floor" || name == "ceil") {
    const Data number = asNumber(value);
    if (!number.isKnown()) return Data();
    return jinja::truncated(name == "floor" ? std::floor(number.asReal()) : std::ceil(number.asReal()));
  }
  if (name == "chomp" && value.is(DataKind::Text))
    return Data::text(value.asText().slice({0, value.str().find_last_not_of("\r\n") + 1}));
  return std::nullopt;
}

Data applyPure(const std::string& name, const Data::Items& arguments, jinja::JinjaContext& context) {
  const auto filtered = [&context](const std::string& filter, const Data& subject, Data::Items rest = {}) {
    return jinja::applyFilter(filter, {context, subject, std::move(rest)});
  };
  const Data& first = arguments.front();
  const Data& last = arguments.back();
  const Data::Items rest(arguments.begin() + 1, arguments.end());
  if (const std::optional<Data> converted = rest.empty() ? applyConversion(name, first) : std::nullopt)
    return *converted;
  if (!isLetter(name.front()))
    return rest.size() == 1 && name != "..." ? applyOperator(name, first, last) : Data();
  if (name == "try" || name == "coalesce") return firstUsable(name, arguments);
  if (name == "indent") return filtered("indent", last, {first, Data::boolean(false), Data::boolean(true)});
  if (name == "join") return filtered("join", asStrings(last), {first});
  if (name == "split") return filtered("split", last, {first});
  if (name == "contains") return dataOf(jinja::holds(first, last));
  if (name == "min" || name == "max") return filtered(name, Data::list(arguments));
  if (name == "range") return filtered("(range", Data::null(), arguments);
  if (name == "merge") return filtered("combine", first, rest);
  if (name == "concat")
    return jinja::applyFilter("sum", {context, Data::list(arguments), {}, {{"start", Data::list({})}}});
  if (name == "element")
    return jinja::memberOf(first, jinja::arithmetic("%", last, filtered("length", first)));
  if (name == "compact") return filtered("select", first);
  if (name == "distinct") return filtered("unique", first, {Data::boolean(true)});
  if (name == "sort" || name == "toset")
    return filtered("sort", name == "sort" ? first : filtered("unique", first, {Data::boolean(true)}),
                    {Data::boolean(false), Data::boolean(true)});
  if (name == "keys" || name == "values")
    return first.is(DataKind::Map) ? filtered('.' + name, Data::map(sortedMembers(first))) : Data();
  if (name == "format") {
    Data::Items values = rest;
    for (Data& value : values) value = value.is(DataKind::Boolean) ? Data::text(asString(value)) : value;
    return filtered("format", first, values);
  }
  // Between slashes, it is a regular expression.
  if (name == "replace" && !rest.empty() && rest[0].str().size() > 1 && rest[0].str().starts_with('/') &&
      rest[0].str().ends_with('/'))
    return {};
  if (isWordOf(name, "upper lower trim replace length flatten reverse abs sum basename"))
    return filtered(name, first, rest);
  static const std::map<std::string, std::string> kFilters = {
      {"trimspace", "trim"},      {"lookup", ".get"},           {"startswith", ".startswith"},
      {"endswith", ".endswith"},  {"strcontains", "?contains"}, {"yamldecode", "from_yaml"},
      {"jsondecode", "from_json"}};
  return kFilters.contains(name) ? filtered(kFilters.at(name), first, rest) : Data();
}

}  // namespace

TracedText asString(const Data& value) {
  if (value.is(DataKind::Text)) return jinja::printed(value);
  const bool isScalar = jinja::isNumeric(value);
  const std::string text =
      value.is(DataKind::Real) ? formatNumber(value.asReal()) : jinja::spelt(isScalar ? value : Data(), true);
  return jinja::printed(Data::text(text).fromVariable(value.variable()));
}

Truth asCondition(const Data& value) {
  if (value.is(DataKind::Boolean)) return value.asBoolean();
  return value.str() == "true" || value.str() == "false" ? Truth(value.str() == "true") : std::nullopt;
}

Data applyFunction(const std::string& name, const Data::Items& arguments, jinja::JinjaBudget& budget) {
  // With every arm of an open condition in it, a text can only be laid out.
  const bool keepsArms = isWordOf(name, "indent chomp trimspace join sensitive replace");
  const auto isMarked = [](const Data& value) { return cloud_init::MarkedTexts::isMarked(value.asText()); };
  if (arguments.empty() || name.empty() || (!keepsArms && std::ranges::any_of(arguments, isMarked)))
    return {};
  jinja::JinjaContext context(budget);
  Data result = applyPure(name, arguments, context);
  for (const Data& argument : arguments) result = derivedFrom(result, argument);
  return result;
}

}  // namespace condor_policy::repository::terraform
