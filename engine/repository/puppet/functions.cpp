#include "engine/repository/puppet/functions.h"

#include <algorithm>
#include <array>

#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::puppet {
namespace {

Items argumentsAfterFirst(const Items& arguments) {
  return arguments.empty() ? Items() : Items(arguments.begin() + 1, arguments.end());
}

Data asRegexp(const Data& pattern, const Data& options = Data::text("")) {
  return pattern.is(Is::Text) ? erb::special(Special::Regexp, {pattern, options}) : pattern;
}

// Arithmetic takes a string of digits for its number.
Data asNumber(const Data& value) {
  if (!value.is(Is::Text)) return value;
  if (value.str().size() > 1 && value.str()[0] == '0' && value.str()[1] != '.') return {};
  if (const std::optional<std::int64_t> whole = parseInteger(value.str())) return Data::integer(*whole);
  const std::optional<double> real = parseReal(value.str());
  return real ? Data::real(*real) : Data();
}

Data asList(const Data& value) {
  return value.is(Is::List) || value.is(Is::Unknown) ? value : Data::list({value});
}

// Of a string, or of each string of a list.
template <typename Change>
Data ofEach(const Data& value, const Change& change) {
  if (!value.is(Is::List)) return value.is(Is::Unknown) || value.is(Is::Map) ? Data() : change(value);
  Items changed;
  std::size_t bytes = 0;
  for (const Data& item : value.items()) {
    changed.push_back(change(item));
    if ((bytes += changed.back().str().size()) > erb::kMaxValueBytes) return {};
  }
  return Data::list(std::move(changed));
}

Data bothTexts(const Data& one, const Data& other) {
  TracedText text = erb::printed(one);
  text.append(erb::printed(other));
  return Data::text(std::move(text));
}

Truth isWithinValue(const Data& needle, const Data& haystack) {
  if (isNil(haystack)) return false;
  if (haystack.is(Is::Text)) {
    if (!needle.is(Is::Text)) return erb::truthOf(erb::firstMatch(needle, haystack));
    return needle.isKnown() && haystack.isKnown() ? Truth(containsIgnoreCase(haystack.str(), needle.str()))
                                                  : std::nullopt;
  }
  const Data list = haystack.is(Is::Map) ? callMethod(haystack, "keys") : haystack;
  if (!list.is(Is::List) || erb::isSpecial(needle)) return std::nullopt;
  return erb::holds(list.items(), needle, true);
}

Data without(const Data& collection, const Data& unwanted) {
  if (collection.is(Is::List)) return callMethod(collection, "-", {asList(unwanted)});
  if (collection.is(Is::Text)) return callMethod(collection, "gsub", {unwanted, Data::text("")});
  if (unwanted.is(Is::Unknown)) return {};
  Data rest = collection;
  const Data keys = unwanted.is(Is::Map) ? callMethod(unwanted, "keys") : asList(unwanted);
  for (const Data& key : keys.items()) rest = callMethod(rest, "delete", {key});
  return rest;
}

Data compareVersions(const Data& one, const Data& other) {
  const auto numbersOf = [](const Data& version) {
    Items numbers;
    for (const std::string_view part : split(version.str(), '.'))
      numbers.push_back(asNumber(Data::text(part)));
    return Data::list(std::move(numbers));
  };
  return erb::operate("<=>", numbersOf(one), numbersOf(other));
}

Data firstDefined(const Items& arguments) {
  for (const Data& value : arguments) {
    if (!isNil(value) && !(value.is(Is::Text) && value.str().empty())) return value;
  }
  return arguments.empty() ? Data() : arguments.back();
}

Data textToBoolean(const Data& value) {
  if (value.is(Is::Boolean) || !value.isKnown()) return value.is(Is::Boolean) ? value : Data();
  const std::string word = toLower(erb::printed(value).str());
  if (isOneOf(word, "1 t y true yes")) return Data::boolean(true);
  return word.empty() || isOneOf(word, "0 f n false no undef undefined") ? Data::boolean(false) : Data();
}

std::optional<Data> textFunction(std::string_view name, const Items& arguments) {
  const Data& first = argumentAt(arguments, 0);
  const Data& second = argumentAt(arguments, 1);
  if (isOneOf(name, "upcase downcase capitalize strip lstrip rstrip chomp chop"))
    return ofEach(first, [name](const Data& text) { return callMethod(text, name); });
  if (name == "prefix") return ofEach(first, [&](const Data& text) { return bothTexts(second, text); });
  if (name == "suffix") return ofEach(first, [&](const Data& text) { return bothTexts(text, second); });
  if (name == "split") return callMethod(first, "split", {asRegexp(second)});
  if (name == "match") return erb::firstMatch(second, first);
  if (name == "sprintf") return erb::formatted(first, argumentsAfterFirst(arguments));
  if (name == "versioncmp") return compareVersions(first, second);
  if (name == "regsubst") {
    const Data& flags = argumentAt(arguments, 3);
    const Data pattern = asRegexp(second, Data::text(toLower(flags.str())));
    if (!flags.isKnown() || flags.str().find('E') != std::string::npos) return Data();
    const char* const method = flags.str().find('G') == std::string::npos ? "sub" : "gsub";
    return ofEach(first, [&](const Data& text) {
      return callMethod(text, method, {pattern, argumentAt(arguments, 2)});
    });
  }
  if (name == "basename" || name == "dirname") {
    if (!first.is(Is::Text) || !first.isKnown() || arguments.size() > 1) return Data();
    return Data::text(name == "dirname" ? parentPath(first.str()) : std::string(fileName(first.str())));
  }
  if (name == "str2bool" || name == "Boolean") return textToBoolean(first);
  if (name == "bool2str" && arguments.size() == 3)
    return first.is(Is::Boolean) ? arguments[first.asBoolean() ? 1 : 2] : Data();
  if (name == "bool2str" || name == "String")
    return arguments.size() == 1 && !first.is(Is::List) && !first.is(Is::Map)
               ? Data::text(interpolated(first))
               : Data();
  if (name == "bool2num")
    return textToBoolean(first).isKnown() ? Data::integer(textToBoolean(first).asBoolean() ? 1 : 0) : Data();
  return std::nullopt;
}

std::optional<Data> collectionFunction(std::string_view name, const Items& arguments) {
  const Data& first = argumentAt(arguments, 0);
  const Data& second = argumentAt(arguments, 1);
  if (name == "empty" && isNil(first)) return Data::boolean(true);
  if (name == "flatten") return callMethod(first.is(Is::Unknown) ? first : Data::list(arguments), name);
  if (name == "delete") return without(first, second);
  if (name == "any2array")
    return arguments.size() == 1 && !isNil(first) && !first.is(Is::Map) ? asList(first) : Data();
  if (name == "Array") return second.asBoolean() || first.is(Is::List) ? asList(first) : Data();
  if (name == "min" || name == "max") return callMethod(Data::list(erb::flattened(arguments)), name);
  if (name == "range") {
    const bool plain = arguments.size() == 2 && first.is(Is::Integer);
    return plain ? callMethod(erb::operate("..", first, second), "to_a") : Data();
  }
  if (isOneOf(name, "union concat merge deep_merge")) {
    Data all = first;
    for (const Data& next : argumentsAfterFirst(arguments)) {
      if (name == "union") all = callMethod(all, "|", {next});
      if (name == "concat") all = callMethod(all, "+", {asList(next)});
      if (name.ends_with("merge") && !isNil(next))
        all = all.is(Is::Map) && next.is(Is::Map) ? all.mergedWith(next, name == "deep_merge") : Data();
    }
    return all;
  }
  if (name == "join_keys_to_values") {
    if (!first.is(Is::Map)) return Data();
    Items lines;
    for (const auto& [key, value] : first.members()) {
      const Data values = value.is(Is::Unknown) ? Data::list({value}) : asList(value);
      for (const Data& one : values.items())
        lines.push_back(bothTexts(bothTexts(Data::text(key), second), one));
      if (lines.size() * second.str().size() > erb::kMaxValueBytes) return Data();
    }
    return Data::list(std::move(lines));
  }
  if (name == "delete_undef_values" && first.is(Is::Map)) {
    Data::Members kept = first.members();
    std::erase_if(kept, [](const auto& member) { return isNil(member.second); });
    return first.isKnown() ? Data::map(std::move(kept)) : Data();
  }
  return std::nullopt;
}

}  // namespace

TracedText interpolated(const Data& value, const Span& place) {
  if ((!value.is(Is::List) && !value.is(Is::Map)) || erb::isSpecial(value)) return erb::printed(value, place);
  TracedText text;
  const auto add = [&text](std::string_view chars) { text.append(Data::text(chars).asText()); };
  add(value.is(Is::List) ? "[" : "{");
  for (const Data& item : value.items()) {
    if (&item != value.items().data()) add(", ");
    text.append(interpolated(item, place));
  }
  for (const auto& [key, member] : value.members()) {
    add(cat(text.size() > 1 ? ", " : "", key, " => "));
    text.append(interpolated(member, place));
  }
  add(value.is(Is::List) ? "]" : "}");
  return text;
}

Truth isSelectedBy(const Data& label, const Data& subject) {
  // Puppet 3 and earlier took undef for an empty string and '4' for 4, and later releases do not.
  if (label.kind() != subject.kind() && erb::orderOf(asNumber(label), asNumber(subject)) == 0 &&
      (label.is(Is::Text) || subject.is(Is::Text)))
    return std::nullopt;
  const auto isBlank = [](const Data& value) { return value.is(Is::Text) && value.str().empty(); };
  if ((isNil(label) && isBlank(subject)) || (isBlank(label) && isNil(subject))) return std::nullopt;
  return erb::isSpecial(label) ? erb::fitsLabel(label, subject) : erb::areEqual(label, subject, true);
}

Data applyOperator(std::string_view sign, const Data& left, const Data& right) {
  if (sign == "==") return erb::fromTruth(isSelectedBy(right, left));
  if (sign == "!=") return erb::fromTruth(erb::negated(isSelectedBy(right, left)));
  if (sign == "=~") return erb::fromTruth(erb::fitsLabel(asRegexp(right), left));
  if (sign == "!~") return erb::fromTruth(erb::negated(erb::fitsLabel(asRegexp(right), left)));
  if (sign == "in") return erb::fromTruth(isWithinValue(left, right));
  if (left.is(Is::List) || left.is(Is::Map)) {
    if (sign == "-") return without(left, right);
    if (sign == "+")
      return left.is(Is::Map) ? callMethod(left, "merge", {right}) : callMethod(left, "+", {asList(right)});
    return sign == "<<" ? callMethod(left, "push", {right}) : Data();
  }
  return erb::operate(sign, asNumber(left), asNumber(right));
}

Data indexInto(const Data& subject, const Items& keys) {
  if (const Items* type = erb::fieldsOf(subject, Special::Type)) {
    Items fields = *type;
    fields.insert(fields.end(), keys.begin(), keys.end());
    return erb::special(Special::Type, std::move(fields));
  }
  const Data& count = argumentAt(keys, 1);
  if (keys.size() > 1 && subject.is(Is::Map)) return {};
  if (count.asInteger() < 0) return callMethod(subject, "[]", {erb::operate("..", keys[0], count)});
  return callMethod(subject, "[]", keys);
}

std::optional<Data> callPureFunction(std::string_view name, const Items& arguments) {
  if (name.starts_with("stdlib::")) name.remove_prefix(8);
  const Data& first = argumentAt(arguments, 0);
  if (std::optional<Data> result = textFunction(name, arguments)) return result;
  if (std::optional<Data> result = collectionFunction(name, arguments)) return result;
  if (isOneOf(name, "join size length keys values sort reverse dig index count"))
    return callMethod(first, name, argumentsAfterFirst(arguments));
  using Names = std::pair<std::string_view, std::string_view>;
  static constexpr std::array<Names, 12> kMethods = {{{"empty", "empty?"},
                                                      {"unique", "uniq"},
                                                      {"member", "include?"},
                                                      {"has_key", "key?"},
                                                      {"difference", "-"},
                                                      {"intersection", "&"},
                                                      {"delete_undef_values", "compact"},
                                                      {"start_with", "start_with?"},
                                                      {"end_with", "end_with?"},
                                                      {"slice", "each_slice"},
                                                      {"reverse_each", "reverse"},
                                                      {"Hash", "to_h"}}};
  for (const auto& [function, method] : kMethods) {
    if (name == "member" && argumentAt(arguments, 1).is(Is::List)) return Data();
    if (name == function) return callMethod(first, method, argumentsAfterFirst(arguments));
  }
  static constexpr std::array<Names, 6> kOfNumbers = {{{"abs", "abs"},
                                                       {"floor", "floor"},
                                                       {"ceiling", "ceil"},
                                                       {"round", "round"},
                                                       {"Integer", "to_i"},
                                                       {"Float", "to_f"}}};
  for (const auto& [function, method] : kOfNumbers) {
    if (name == function)
      return arguments.size() == 1 && !isNil(first) ? callMethod(asNumber(first), method) : Data();
  }
  static constexpr std::array<Names, 4> kTests = {
      {{"is_array", "Array"}, {"is_hash", "Hash"}, {"is_string", "String"}, {"is_bool", "Boolean"}}};
  for (const auto& [function, type] : kTests) {
    if (name == function) return erb::fromTruth(erb::isOfType(first, type));
  }
  if (name == "pick" || name == "pick_default") return firstDefined(arguments);
  if (name == "Sensitive" || name == "unwrap") return first;
  if (name == "assert_type") return argumentAt(arguments, 1);
  return std::nullopt;
}

}  // namespace condor_policy::repository::puppet
