#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/yaml.h"
#include "engine/repository/go/functions.h"
#include "engine/source/collections.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::go {
namespace {

TracedText textIn(const Data& value) { return isNil(value) ? TracedText() : printedForm(value); }

bool areKnown(Given all) { return std::ranges::all_of(all, &Data::isKnown); }

Data indentedBy(Given a, std::string_view before) {
  if (a[0].asInteger() < 0 || a[0].asInteger() > 1000) return {};
  const std::string pad(a[0].asInteger(), ' ');
  return Data::text(
      joinTexts({madeAt(cat(before, pad)), withReplaced(textIn(a[1]), "\n", madeAt(cat('\n', pad)))}, ""));
}

Data joinedWith(Given items, std::string_view separator) {
  return Data::text(joinTexts(mapEach(items, printedForm), separator));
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

Data withoutAffix(Given a, bool atStart) {
  if (!a[0].isKnown()) return {};
  const std::string& affix = a[0].str();
  const TracedText text = textIn(a[1]);
  if (atStart) return Data::text(sliceFrom(text, text.str().starts_with(affix) ? affix.size() : 0));
  return Data::text(text.slice({0, text.size() - (text.str().ends_with(affix) ? affix.size() : 0)}));
}

Data formatted(Given a) {
  const TracedText format = textIn(a[0]);
  std::vector<TracedText> parts;
  std::size_t begin = 0;
  std::size_t next = 1;
  for (std::size_t at = 0; (at = format.str().find('%', begin)) != std::string::npos;) {
    parts.push_back(format.slice({begin, at}));
    begin = std::min(format.str().find_first_not_of("-+ #.0123456789", at + 1), format.size() - 1) + 1;
    const std::string_view verb = std::string_view(format.str()).substr(at, begin - at);
    const Data value = verb == "%%" ? Data::text("%") : next < a.size() ? a[next++] : Data();
    const bool fits = verb == "%%" || verb == "%v" || (verb == "%s" && value.is(DataKind::Text)) ||
                      (verb == "%d" && value.is(DataKind::Integer));
    parts.push_back(fits ? printedForm(value) : verb == "%q" ? asJson(value) : holeFor({}));
  }
  parts.push_back(sliceFrom(format, begin));
  return Data::text(joinTexts(parts, ""));
}

Data partsOf(Given a) {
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

Data replacedByPattern(Given a) {
  if (!areKnown(a) || hasText(a[2].str(), "$")) return {};
  const auto result =
      withMatchesReplaced(textIn(a[1]), a[0].str(), "", [&a](const auto&) { return textIn(a[2]); });
  return result ? Data::text(*result) : Data();
}

Data parsedYaml(Given a) {
  const Result<std::vector<Data>> documents = parseYaml(textIn(a[0]));
  if (!documents || a[0].str() == config::kHoleText) return {};
  return documents->empty() ? Data::map({}) : documents->front();
}

Data ifKnown(Given a, bool answer) { return areKnown(a) ? Data::boolean(answer) : Data(); }

}  // namespace

std::vector<GoFunction> textFunctions() {
  return {
      {"indent", 2, [](Given a) { return indentedBy(a, ""); }},
      {"nindent", 2, [](Given a) { return indentedBy(a, "\n"); }},
      {"quote", 1, [](Given a) { return Data::text(asJson(joinedWith(a, " "))); }},
      {"squote", 1, [](Given a) { return Data::text(between("'", printedForm(a[0]), "'")); }},
      {"toString", 1, [](Given a) { return Data::text(isNil(a[0]) ? madeAt("<nil>") : printedForm(a[0])); }},
      {"print", 0, [](Given a) { return joinedWith(a, ""); }},
      {"println", 0, [](Given a) { return Data::text(between("", joinedWith(a, " ").asText(), "\n")); }},
      {"printf", 1, formatted},
      {"cat", 0, [](Given a) { return joinedWith(a, " "); }},
      {"join", 2,
       [](Given a) {
         const Data::Items items = oneOrMany(a[1]);
         return a[0].isKnown() || items.size() < 2 ? joinedWith(items, a[0].str()) : Data();
       }},
      {"splitList", 2, partsOf},
      {"upper", 1, [](Given a) { return withCase(a[0], true); }},
      {"lower", 1, [](Given a) { return withCase(a[0], false); }},
      {"trim", 1, [](Given a) { return Data::text(textIn(a[0]).trimmed()); }},
      {"trimPrefix", 2, [](Given a) { return withoutAffix(a, true); }},
      {"trimSuffix", 2, [](Given a) { return withoutAffix(a, false); }},
      {"trunc", 2,
       [](Given a) {
         const TracedText text = textIn(a[1]);
         if (a[0].asInteger() <= 0) return Data();
         return Data::text(
             text.hasHole() ? text : text.slice({0, std::min<std::size_t>(a[0].asInteger(), text.size())}));
       }},
      {"replace", 3,
       [](Given a) {
         const bool cutsAHole = !a[2].isKnown() && hasText(config::kHoleText, a[0].str());
         if (cutsAHole || !a[0].isKnown()) return Data();
         return Data::text(withReplaced(textIn(a[2]), a[0].str(), textIn(a[1])));
       }},
      {"regexReplaceAll", 3, replacedByPattern},
      {"regexMatch", 2,
       [](Given a) { return areKnown(a) ? dataOf(hasMatch(a[1].str(), a[0].str())) : Data(); }},
      {"contains", 2, [](Given a) { return ifKnown(a, hasText(textIn(a[1]).str(), a[0].str())); }},
      {"hasPrefix", 2, [](Given a) { return ifKnown(a, textIn(a[1]).str().starts_with(a[0].str())); }},
      {"hasSuffix", 2, [](Given a) { return ifKnown(a, textIn(a[1]).str().ends_with(a[0].str())); }},
      {"base", 1, [](Given a) { return Data::text(fileName(printedForm(a[0]).str())); }},
      {"toYaml", 1, [](Given a) { return Data::text(asYaml(a[0])); }},
      {"toJson", 1, [](Given a) { return Data::text(asJson(a[0])); }},
      {"fromYaml fromJson", 1, parsedYaml},
  };
}

}  // namespace condor_policy::repository::go
