// How values print and count as true.
#include "engine/repository/common/output.h"
#include "engine/repository/common/text_edits.h"
#include "engine/repository/common/yaml.h"
#include "engine/repository/go/functions.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::go {
namespace {

TracedText inQuotes(TracedText text) {
  for (const auto& [plain, escaped] :
       {std::pair("\\", "\\\\"), {"\"", "\\\""}, {"\n", "\\n"}, {"\r", "\\r"}, {"\t", "\\t"}})
    text = withReplaced(text, plain, madeAt(escaped));
  return between("\"", text, "\"");
}

TracedText scalarForm(const Data& value) {
  if (value.is(DataKind::Text)) return value.asText();
  return value.is(DataKind::Boolean) || isNumber(value) ? madeAt(plainText(value).value_or("")) : holeFor({});
}

// A value may hold another many times over, so the work is counted.
class ValuePrinter {
 public:
  TracedText plain(const Data& value) {
    if (!mayGoOn(value)) return holeFor({});
    if (!isCollection(value)) return scalarForm(value);
    std::vector<TracedText> parts;
    for (const Data& item : value.items()) parts.push_back(plain(item));
    for (const auto& [key, member] : sortedMembers(value))
      parts.push_back(between(key + ':', plain(member), ""));
    return between(value.is(DataKind::Map) ? "map[" : "[", joinTexts(parts, " "), "]");
  }

  TracedText json(const Data& value) {
    if (!mayGoOn(value)) return holeFor({});
    if (isNil(value)) return madeAt("null");
    if (value.is(DataKind::Text)) return inQuotes(value.asText());
    if (!isCollection(value)) return scalarForm(value);
    std::vector<TracedText> parts;
    for (const Data& item : value.items()) parts.push_back(json(item));
    for (const auto& [key, member] : sortedMembers(value))
      parts.push_back(between(inQuotes(madeAt(key)).str() + ':', json(member), ""));
    const bool isMap = value.is(DataKind::Map);
    return between(isMap ? "{" : "[", joinTexts(parts, ","), isMap ? "}" : "]");
  }

  TracedText yaml(const Data& value) {
    if (!mayGoOn(value)) return holeFor({});
    if (value.is(DataKind::Text) && yamlScalar(value.str()) == value.str() && isLetter(value.str().front()))
      return value.asText();
    if (value.items().empty() && value.members().empty()) return json(value);
    std::vector<TracedText> lines;
    const auto indented = [](const TracedText& text) { return withReplaced(text, "\n", madeAt("\n  ")); };
    for (const Data& item : value.items()) lines.push_back(between("- ", indented(yaml(item)), ""));
    for (const auto& [key, member] : sortedMembers(value)) {
      const bool isNested = !member.items().empty() || !member.members().empty();
      lines.push_back(between(yamlScalar(key) + (isNested ? ":\n  " : ": "), indented(yaml(member)), ""));
    }
    return joinTexts(lines, "\n");
  }

 private:
  bool mayGoOn(const Data& value) { return (work_ += 100 + value.str().size()) <= kMaxRenderedBytes / 4; }
  std::size_t work_ = 0;
};

}  // namespace

TracedText between(std::string_view open, const TracedText& text, std::string_view close) {
  return joinTexts({madeAt(open), text, madeAt(close)}, "");
}

Truth truthOf(const Data& value) {
  if (value.is(DataKind::Unknown) || value.str() == config::kHoleText) return std::nullopt;
  return value.asBoolean() || value.asReal() != 0 || !value.str().empty() || !value.items().empty() ||
         !value.members().empty();
}

TracedText printedForm(const Data& value) {
  return value.is(DataKind::Text) ? value.asText() : ValuePrinter().plain(value);
}
TracedText asYaml(const Data& value) { return ValuePrinter().yaml(value); }
TracedText asJson(const Data& value) { return ValuePrinter().json(value); }

Data applyFunction(std::string_view name, const Data::Items& arguments) {
  static const auto kByName = byEachName({textFunctions(), dataFunctions()});
  const GoFunction* const function = valueAt(kByName, name);
  if (function == nullptr || arguments.size() < function->leastArguments) return {};
  Data result = function->apply(arguments);
  for (auto each = arguments.rbegin(); each != arguments.rend(); ++each) result = derivedFrom(result, *each);
  return result;
}

}  // namespace condor_policy::repository::go
