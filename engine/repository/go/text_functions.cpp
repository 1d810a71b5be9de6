#include <algorithm>

#include "engine/repository/common/output.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/yaml.h"
#include "engine/repository/go/functions.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::go {
namespace {

using FunctionArguments = const Data::Items&;

TracedText textIn(const Data& value) { return isNil(value) ? TracedText() : printedForm(value); }

bool areKnown(FunctionArguments all) {
  return std::all_of(all.begin(), all.end(), [](const Data& each) { return each.isKnown(); });
}

Data indentedBy(FunctionArguments a, std::string_view before) {
  if (a[0].asInteger() < 0 || a[0].asInteger() > 1000) return {};
  const std::string pad(a[0].asInteger(), ' ');
  return Data::text(
      joinTexts({madeAt(cat(before, pad)), withReplaced(textIn(a[1]), "\n", madeAt(cat('\n', pad)))}, ""));
}

Data joinedWith(FunctionArguments items, std::string_view separator) {
  std::vector<TracedText> texts;
  for (const Data& item : items) texts.push_back(printedForm(item));
  return Data::text(joinTexts(texts, separator));
}

Data withCase(const Data& value, bool upper) {
  const TracedText text = textIn(value);
  TracedText changed;
  for (config::Segment segment : text.segments()) {
    const std::string_view part = segment.range.of(text.str());
    segment.verbatim = false;
    changed.append(upper && segment.hole == config::Hole::None ? toUpper(part) : toLower(part), segment);
  }
  return Data::text(std::move(changed));
}

Data trimmedOf(const Data& value, std::string_view prefix, std::string_view suffix) {
  const TracedText text = textIn(value);
  return Data::text(text.slice({text.str().starts_with(prefix) ? prefix.size() : 0,
                                text.size() - (text.str().ends_with(suffix) ? suffix.size() : 0)}));
}

Data formatted(FunctionArguments a) {
  const TracedText format = textIn(a[0]);
  std::vector<TracedText> parts;
  std::size_t begin = 0;
  std::size_t next = 1;
  for (std::size_t at = 0; (at = format.str().find('%', begin)) != std::string::npos;) {
    parts.push_back(format.slice({begin, at}));
    begin = std::min(format.str().find_first_not_of("-+ #.0123456789", at + 1), format.size() - 1) + 1;
    const std::string_view verb = std::string_view(format.str()).substr(at, begin - at);
    const Data value = verb == "%%" ? Data::text("%") : next < a.size() ? a[next++] : Data();
    const bool fits = verb == "%%" || verb == "%v" || (verb == "%s" && value.is(Data::Kind::Text)) ||
                      (verb == "%d" && value.is(Data::Kind::Integer));
    parts.push_back(fits ? printedForm(value) : verb == "%q" ? asJson(value) : holeFor({}));
  }
  parts.push_back(sliceFrom(format, begin));
  return Data::text(joinTexts(parts, ""));
}

Data partsOf(FunctionArguments a) {
  const TracedText text = textIn(a[1]);
  const std::string& separator = a[0].str();
  if (separator.empty() || !areKnown(a)) return {};
  Data::Items parts;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.str().find(separator, begin), text.size());
    parts.push_back(Data::text(text.slice({begin, end})));
    begin = end + separator.size();
  }
  return Data::list(std::move(parts));
}

Data replacedByPattern(FunctionArguments a) {
  if (!areKnown(a) || a[2].str().find('$') != std::string::npos) return {};
  const auto result =
      withMatchesReplaced(textIn(a[1]), a[0].str(), "", [&a](const auto&) { return textIn(a[2]); });
  return result ? Data::text(*result) : Data();
}

Data parsedYaml(FunctionArguments a) {
  const Result<std::vector<Data>> documents = parseYaml(textIn(a[0]));
  if (!documents || a[0].str() == config::kHoleText) return {};
  return documents->empty() ? Data::map({}) : documents->front();
}

template <typename Test>
Data decided(FunctionArguments a, Test test) {
  return areKnown(a) ? Data::boolean(test(textIn(a[1]).str(), a[0].str())) : Data();
}

}  // namespace

const GoFunctions& textFunctions() {
  static const GoFunctions kFunctions = {
      {"indent", {2, [](FunctionArguments a) { return indentedBy(a, ""); }}},
      {"nindent", {2, [](FunctionArguments a) { return indentedBy(a, "\n"); }}},
      {"quote", {1, [](FunctionArguments a) { return Data::text(asJson(joinedWith(a, " "))); }}},
      {"squote",
       {1,
        [](FunctionArguments a) {
          return joinedWith({Data::text("'"), a[0], Data::text("'")}, "");
        }}},
      {"toString",
       {1,
        [](FunctionArguments a) { return Data::text(isNil(a[0]) ? madeAt("<nil>") : printedForm(a[0])); }}},
      {"print", {0, [](FunctionArguments a) { return joinedWith(a, ""); }}},
      {"println",
       {0,
        [](FunctionArguments a) {
          return joinedWith({joinedWith(a, " "), Data::text("\n")}, "");
        }}},
      {"printf", {1, formatted}},
      {"cat", {0, [](FunctionArguments a) { return joinedWith(a, " "); }}},
      {"join",
       {2,
        [](FunctionArguments a) {
          return a[1].is(Data::Kind::List) ? joinedWith(a[1].items(), a[0].str())
                                           : Data::text(printedForm(a[1]));
        }}},
      {"splitList", {2, partsOf}},
      {"upper", {1, [](FunctionArguments a) { return withCase(a[0], true); }}},
      {"lower", {1, [](FunctionArguments a) { return withCase(a[0], false); }}},
      {"trim", {1, [](FunctionArguments a) { return Data::text(textIn(a[0]).trimmed()); }}},
      {"trimPrefix", {2, [](FunctionArguments a) { return trimmedOf(a[1], a[0].str(), ""); }}},
      {"trimSuffix", {2, [](FunctionArguments a) { return trimmedOf(a[1], "", a[0].str()); }}},
      {"trunc",
       {2,
        [](FunctionArguments a) {
          const TracedText text = textIn(a[1]);
          if (a[0].asInteger() <= 0) return Data();
          return Data::text(
              text.hasHole() ? text : text.slice({0, std::min<std::size_t>(a[0].asInteger(), text.size())}));
        }}},
      {"replace",
       {3,
        [](FunctionArguments a) {
          const bool cutsAHole =
              !a[2].isKnown() && config::kHoleText.find(a[0].str()) != std::string_view::npos;
          return cutsAHole || !a[0].isKnown()
                     ? Data()
                     : Data::text(withReplaced(textIn(a[2]), a[0].str(), textIn(a[1])));
        }}},
      {"regexReplaceAll", {3, replacedByPattern}},
      {"regexMatch",
       {2,
        [](FunctionArguments a) {
          const std::optional<bool> found = areKnown(a) ? hasMatch(a[1].str(), a[0].str()) : std::nullopt;
          return found ? Data::boolean(*found) : Data();
        }}},
      {"contains",
       {2,
        [](FunctionArguments a) {
          return decided(
              a, [](const auto& text, const auto& part) { return text.find(part) != std::string::npos; });
        }}},
      {"hasPrefix",
       {2,
        [](FunctionArguments a) {
          return decided(a, [](const auto& text, const auto& part) { return text.starts_with(part); });
        }}},
      {"hasSuffix",
       {2,
        [](FunctionArguments a) {
          return decided(a, [](const auto& text, const auto& part) { return text.ends_with(part); });
        }}},
      {"base", {1, [](FunctionArguments a) { return Data::text(fileName(printedForm(a[0]).str())); }}},
      {"toYaml", {1, [](FunctionArguments a) { return Data::text(asYaml(a[0])); }}},
      {"toJson", {1, [](FunctionArguments a) { return Data::text(asJson(a[0])); }}},
      {"fromYaml", {1, parsedYaml}},
      {"fromJson", {1, parsedYaml}},
  };
  return kFunctions;
}

}  // namespace condor_policy::repository::go
