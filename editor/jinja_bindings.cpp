#include "editor/jinja_bindings.h"

#include <algorithm>

#include "engine/facts/policy.h"
#include "engine/repository/common/tags.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::editor {
namespace {

// The names that a tag binds. `rest` follows its keyword.
std::vector<std::string_view> namesBoundBy(std::string_view keyword, std::string_view rest) {
  std::vector<std::string_view> names;
  if (keyword == "for") {
    names = splitAny(rest, "(), \t\r\n");
    names.erase(std::find(names.begin(), names.end(), "in"), names.end());
  } else if (keyword == "set") {
    names = splitAny(rest.substr(0, rest.find_first_of("=|")), "(), \t\r\n");
  } else if (keyword == "with" || keyword == "macro") {
    if (keyword == "macro") rest.remove_prefix(std::min(rest.find('('), rest.size()));
    for (const std::string_view item : splitAny(rest, "(),")) {
      if (keyword == "macro" || hasText(item, "=")) names.push_back(trim(textBefore(item, "=")));
    }
  }
  return names;
}

}  // namespace

JinjaBindings jinjaBindingsOf(const Span& word) {
  const SourceFile& file = *word.file;
  if (file.text().substr(0, word.begin).ends_with('.')) return {};
  JinjaBindings bindings;
  // As they stood at the start of each block that is still open.
  std::vector<JinjaBindings> outer;
  // What the arms so far of each open `if` have bound.
  std::vector<std::vector<Span>> ofArms;
  for (const std::string_view tag : repository::findTags(file.text())) {
    const Span place = file.spanOf(tag);
    if (place.begin > word.begin) break;
    const std::vector<std::string_view> words = splitAny(tag, "{%-+}( \t\r\n");
    if (!tag.starts_with("{%") || words.empty()) continue;
    const std::string_view keyword = words.front();
    std::string_view rest = tag.substr(file.spanOf(keyword).end - place.begin);
    rest = rest.substr(0, rest.find_last_not_of("-+%}") + 1);
    if (facts::isListedIn("for with macro if", keyword)) {
      outer.push_back(bindings);
      ofArms.emplace_back();
    } else if (facts::isListedIn("elif else endif endfor endwith endmacro", keyword) && !outer.empty()) {
      for (const Span& name : bindings.names) addOnce(ofArms.back(), name);
      bindings = outer.back();
      if (!keyword.starts_with("end")) continue;
      // Only an `if` lets its names out.
      if (keyword == "endif") {
        for (const Span& name : ofArms.back()) addOnce(bindings.names, name);
      }
      outer.pop_back();
      ofArms.pop_back();
    }
    for (const std::string_view name : namesBoundBy(keyword, rest)) {
      // The right-hand side of a tag still sees the earlier value.
      if (name == word.text() && (!place.contains(word) || file.spanOf(name) == word))
        bindings = {{file.spanOf(name)}, true};
    }
  }
  return bindings;
}

}  // namespace condor_policy::editor
