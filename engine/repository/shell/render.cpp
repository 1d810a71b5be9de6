#include "engine/repository/shell/render.h"

#include <algorithm>

#include "engine/repository/common/text_edits.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository::shell {
namespace {

struct Placeholder {
  std::string_view name;
  std::size_t end = 0;
  // What follows the name inside braces.
  config::Range modifier = {};
};

// Python's {name} and %(name)s.
std::optional<Placeholder> formatFieldAt(std::string_view text, std::size_t at) {
  const bool isPercent = text[at] == '%';
  if (isPercent ? !text.substr(at).starts_with("%(") : at > 0 && text[at - 1] == '$') return std::nullopt;
  const std::size_t first = at + (isPercent ? 2 : 1);
  const std::size_t last = std::find_if_not(text.begin() + first, text.end(), isWordCharacter) - text.begin();
  const std::string_view rest = text.substr(last);
  const bool isClosed = isPercent ? rest.starts_with(")s") || rest.starts_with(")d") : rest.starts_with('}');
  if (first == last || isDigit(text[first]) || !isClosed) return std::nullopt;
  return Placeholder{text.substr(first, last - first), last + (isPercent ? 2 : 1)};
}

std::optional<Placeholder> placeholderAt(std::string_view text, std::size_t at) {
  if (text[at] == '{' || text[at] == '%') return formatFieldAt(text, at);
  const bool hasBraces = text.substr(at).starts_with("${");
  const std::size_t first = at + (hasBraces ? 2 : 1);
  const std::size_t last = std::find_if_not(text.begin() + first, text.end(), isWordCharacter) - text.begin();
  const std::string_view name = text.substr(first, last - first);
  const std::string_view rest = text.substr(last);
  if (name.empty() || isDigit(name.front())) return std::nullopt;
  if (text[at] == '@') {
    // In condor@pool@host, the middle is no placeholder.
    const bool isPlaceholder =
        rest.starts_with('@') && (name == toUpper(name) || at == 0 || !isWordCharacter(text[at - 1]));
    return isPlaceholder ? std::optional(Placeholder{name, last + 1}) : std::nullopt;
  }
  if (!hasBraces) return rest.starts_with('(') ? std::nullopt : std::optional(Placeholder{name, last});
  const std::string_view near = rest.substr(0, 1000);
  int open = 1;
  for (std::size_t end = 0; end < near.size() && near[end] != '\n'; ++end) {
    open += near[end] == '{' ? 1 : near[end] == '}' ? -1 : 0;
    if (open == 0) return Placeholder{name, last + end + 1, {last, last + end}};
  }
  return std::nullopt;
}

void fillIn(const TracedText& source, std::string_view signs, const VariableLookUp& lookUp, Output& out) {
  const std::string_view text = source.str();
  std::size_t copied = 0;
  for (std::size_t at = 0; (at = text.find_first_of(signs, at)) != std::string_view::npos && out.step();) {
    const std::optional<Placeholder> found = placeholderAt(text, at);
    const std::optional<Data> value = found ? lookUp(found->name) : std::nullopt;
    if (!found || !value) {
      ++at;
      continue;
    }
    out.write(source.slice({copied, at}));
    const Span tag = source.spanOf({at, found->end});
    copied = at = found->end;
    const TracedText printed = asShellText(*value, tag);
    const std::string_view modifier = found->modifier.of(text);
    const std::size_t colon = modifier.starts_with(':') ? 1 : 0;
    const char sign = modifier.size() > colon ? modifier[colon] : '?';
    const bool isMissing = value->is(DataKind::Undefined) || (colon == 1 && printed.empty());
    const bool hasDefault = sign == '-' || sign == '=';
    const config::Range operand{found->modifier.begin + colon + 1, found->modifier.end};
    if (hasDefault ? isMissing || (value->is(DataKind::Unknown) && operand.begin < operand.end)
                   : sign == '+' && !isMissing && !printed.hasHole()) {
      fillIn(source.slice(operand), signs, lookUp, out);
    } else if (hasDefault || (sign == '?' && (!isMissing || modifier.empty()))) {
      out.print(printed, tag, value->variable());
    } else if (sign != '+' || !isMissing) {
      out.hole(tag);
    }
  }
  out.write(sliceFrom(source, copied));
}

VariableLookUp givenOrUnknown(const Data& variables) {
  return [&variables](std::string_view name) {
    return variables.find(name) != nullptr ? variables[name] : Data();
  };
}

}  // namespace

TracedText asShellText(const Data& value, const Span& place) {
  if (value.is(DataKind::Undefined)) return {};
  if (value.is(DataKind::Text)) return value.asText();
  if (value.is(DataKind::List))
    return joinTexts(mapEach(value.items(), [&place](const Data& item) { return asShellText(item, place); }),
                     " ");
  const std::optional<std::string> plain = plainText(value);
  return plain ? madeAt(*plain, place) : holeFor(place);
}

TracedText withVariables(const TracedText& source, std::string_view escape, const VariableLookUp& lookUp) {
  Output out;
  std::size_t begin = 0;
  for (std::size_t at = 0; !escape.empty() && (at = source.str().find(escape, begin)) != std::string::npos;
       begin = at + 2) {
    fillIn(source.slice({begin, at}), "$", lookUp, out);
    out.write(madeAt("$", source.spanOf({at, at + 2})));
  }
  fillIn(sliceFrom(source, begin), "$", lookUp, out);
  return out.failure() ? holeFor(source.span()) : out.asText();
}

void render(const TracedText& source, const Data& variables, Output& out) {
  fillIn(source, "$@{%", givenOrUnknown(variables), out);
}

void renderAtSigns(const TracedText& source, const Data& variables, Output& out) {
  fillIn(source, "@", givenOrUnknown(variables), out);
}

}  // namespace condor_policy::repository::shell
