#include "engine/repository/template_language.h"

#include <algorithm>
#include <string>

#include "engine/source/text.h"

namespace condor_policy::repository {
namespace {

bool hasEnding(std::string_view path, std::initializer_list<std::string_view> endings) {
  return std::any_of(endings.begin(), endings.end(),
                     [path](std::string_view ending) { return endsWithIgnoreCase(path, ending); });
}

// Whether what stands between some pair of these brackets passes the test.
template <typename Test>
bool hasTag(std::string_view text, std::string_view open, std::string_view close, const Test& test) {
  constexpr std::size_t kLongestTag = 400;
  for (std::size_t at = 0; (at = text.find(open, at)) != std::string_view::npos;) {
    at += open.size();
    const std::string_view rest = text.substr(at, kLongestTag);
    const std::size_t end = rest.find(close);
    if (end == std::string_view::npos) continue;
    std::string_view code = rest.substr(0, end);
    code.remove_prefix(std::min(code.find_first_not_of("-~= \t\r\n"), code.size()));
    if (test(code.substr(0, code.find_last_not_of("-~ \t\r\n") + 1))) return true;
  }
  return false;
}

// `@NAME@` as a word of its own. No config has one, unless it closes a block of that odd name.
bool hasPlaceholder(std::string_view text) {
  for (std::size_t at = 0; (at = text.find('@', at)) != std::string_view::npos; ++at) {
    const std::string_view name =
        text.substr(at + 1, std::find_if_not(text.begin() + at + 1, text.end(), isWordCharacter) -
                                (text.begin() + at + 1));
    const bool startsWord = at == 0 || isSpace(text[at - 1]) || text[at - 1] == '=' || text[at - 1] == '"';
    if (startsWord && name.size() > 1 && name == toUpper(name) &&
        text.substr(at + 1 + name.size()).starts_with('@'))
      return text.find(cat("@=", name, "@")) == std::string_view::npos;
  }
  return false;
}

bool isGoCode(std::string_view code) {
  return code == "end" || code.starts_with('.') || code.starts_with('$') || code.starts_with("/*") ||
         code.starts_with("include \"") || code.starts_with("template \"") || code.starts_with("getenv \"");
}

// A ClassAd list of lists starts with the same brackets.
bool isJinjaCode(std::string_view code) {
  return !code.empty() && !isDigit(code.front()) && code.find_first_of("{}") == std::string_view::npos;
}

}  // namespace

std::optional<TemplateLanguage> languageOf(std::string_view path, std::string_view text) {
  if (hasEnding(path, {".j2", ".jinja", ".jinja2"})) return TemplateLanguage::Jinja;
  if (hasEnding(path, {".erb"})) return TemplateLanguage::Erb;
  if (hasEnding(path, {".epp"})) return TemplateLanguage::Epp;
  if (hasEnding(path, {".tftpl"})) return TemplateLanguage::Terraform;

  const auto anything = [](std::string_view) { return true; };
  const auto isPuppetCode = [](std::string_view code) {
    return code.starts_with('$') || code.starts_with('|');
  };
  const auto isDirective = [](std::string_view code) { return code == "endif" || code == "endfor"; };
  if (hasTag(text, "{%", "%}", anything)) return TemplateLanguage::Jinja;
  if (hasTag(text, "{{", "}}", isGoCode)) return TemplateLanguage::Go;
  if (hasTag(text, "{{", "}}", isJinjaCode)) return TemplateLanguage::Jinja;
  if (hasTag(text, "{#", "#}", anything)) return TemplateLanguage::Jinja;
  if (hasTag(text, "<%", "%>", isPuppetCode)) return TemplateLanguage::Epp;
  if (hasTag(text, "<%", "%>", anything)) return TemplateLanguage::Erb;
  if (hasTag(text, "%{", "}", isDirective)) return TemplateLanguage::Terraform;
  if (hasEnding(path, {".in", ".template", ".templ", ".tmpl", ".tpl", ".envsubst"}))
    return TemplateLanguage::Placeholders;
  if (hasPlaceholder(text)) return TemplateLanguage::AtSigns;
  return std::nullopt;
}

}  // namespace condor_policy::repository
