#include "engine/repository/puppet/functions.h"

#include <map>

#include "engine/repository/common/text_edits.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::puppet {
namespace {

// The name in Ruby of what a function does.
using RubyNames = std::map<std::string_view, std::string_view>;
const RubyNames kAsMethods = {{"empty", "empty?"},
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
                              {"Hash", "to_h"}};
const RubyNames kAsNumberMethods = {{"abs", "abs"},     {"floor", "floor"},  {"ceiling", "ceil"},
                                    {"round", "round"}, {"Integer", "to_i"}, {"Float", "to_f"}};
const RubyNames kAsTypeTests = {
    {"is_array", "Array"}, {"is_hash", "Hash"}, {"is_string", "String"}, {"is_bool", "Boolean"}};

Data asRegexp(const Data& pattern, const Data& options = Data::text("")) {
  return pattern.is(Is::Text) ? erb::special(Special::Regexp, {pattern, options}) : pattern;
}

// Arithmetic takes a string of digits for its number.
Data asNumber(const Data& value) {
  if (!value.is(Is::Text)) return value;
  if (value.str().size() > 1 && value.str()[0] == '0' && value.str()[1] != '.') return {};
  return parsedNumber(value.str());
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
  return Data::text(concatenated(erb::printed(one), erb::printed(other)));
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
    const auto number = [](std::string_view part) { return asNumber(Data::text(part)); };
    return Data::list(mapEach(split(version.str(), '.'), number));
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
  if (isWordOf(word, "1 t y true yes")) return Data::boolean(true);
  return word.empty() || isWordOf(word, "0 f n false no undef undefined") ? Data::boolean(false) : Data();
}

std::optional<Data> textFunction(std::string_view name, const Items& arguments) {
  const Data& first = argumentAt(arguments, 0);
  const Data& second = argumentAt(arguments, 1);
  if (isWordOf(name, "upcase downcase capitalize strip lstrip rstrip chomp chop"))
    return ofEach(first, [name](const Data& text) { return callMethod(text, name); });
  if (name == "prefix") return ofEach(first, [&](const Data& text) { return bothTexts(second, text); });
  if (name == "suffix") return ofEach(first, [&](const Data& text) { return bothTexts(text, second); });
  if (name == "split") return callMethod(first, "split", {asRegexp(second)});
  if (name == "match") return erb::firstMatch(second, first);
  if (name == "sprintf") return erb::formatted(first, afterFirst(arguments));
  if (name == "versioncmp") return compareVersions(first, second);
  if (name == "regsubst") {
    const Data& flags = argumentAt(arguments, 3);
    const Data pattern = asRegexp(second, Data::text(toLower(flags.str())));
    if (!flags.isKnown() || hasText(flags.str(), "E")) return Data();
    const char* const method = hasText(flags.str(), "G") ? "gsub" : "sub";
    return ofEach(first, [&](const Data& text) {
      return callMethod(text, method, {pattern, argumentAt(arguments, 2)});
    });
  }
  if (name == "basename" || name == "dirname") {
    if (!isKnownText(first) || arguments.size() > 1) return Data();
    return Data::text(name == "dirname" ? parentPath(first.str()) : std::string(fileName(first.str())));
  }
  if (name == "str2bool" || name == "Boolean") return textToBoolean(first);
  if (name == "bool2str" && arguments.size() == 3)
    return first.is(Is::Boolean) ? arguments[first.asBoolean() ? 1 : 2] : Data();
  if (name == "bool2str" || name == "String")
    return arguments.size() == 1 && !isCollection(first) ? Data::text(interpolated(first)) : Data();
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
  if (isWordOf(name, "union concat merge deep_merge")) {
    Data all = first;
    for (const Data& next : afterFirst(arguments)) {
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
      for (const Data& one : oneOrMany(value))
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
  if (!isCollection(value) || erb::isSpecial(value)) return erb::printed(value, place);
  return erb::listed(
      value, [&place](const Data& part) { return interpolated(part, place); },
      [](const std::string& key) { return key + " => "; });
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
  if (sign == "==") return dataOf(isSelectedBy(right, left));
  if (sign == "!=") return dataOf(negated(isSelectedBy(right, left)));
  if (sign == "=~") return dataOf(erb::fitsLabel(asRegexp(right), left));
  if (sign == "!~") return dataOf(negated(erb::fitsLabel(asRegexp(right), left)));
  if (sign == "in") return dataOf(isWithinValue(left, right));
  if (isCollection(left)) {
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
    addAll(fields, keys);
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
  if (isWordOf(name, "join size length keys values sort reverse dig index count"))
    return callMethod(first, name, afterFirst(arguments));
  if (name == "member" && argumentAt(arguments, 1).is(Is::List)) return Data();
  if (const auto* method = valueAt(kAsMethods, name))
    return callMethod(first, *method, afterFirst(arguments));
  if (const auto* method = valueAt(kAsNumberMethods, name))
    return arguments.size() == 1 && !isNil(first) ? callMethod(asNumber(first), *method) : Data();
  if (const auto* type = valueAt(kAsTypeTests, name)) return dataOf(erb::isOfType(first, *type));
  if (name == "pick" || name == "pick_default") return firstDefined(arguments);
  if (name == "Sensitive" || name == "unwrap") return first;
  if (name == "assert_type") return argumentAt(arguments, 1);
  return std::nullopt;
}

}  // namespace condor_policy::repository::puppet
