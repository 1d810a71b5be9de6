// Renders the templates that no deployment tool places.
#include <algorithm>
#include <mutex>
#include <utility>

#include "engine/repository/erb/render.h"
#include "engine/repository/go/render.h"
#include "engine/repository/jinja/render.h"
#include "engine/repository/puppet/render.h"
#include "engine/repository/readers.h"
#include "engine/repository/shell/render.h"
#include "engine/repository/terraform/render.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::repository {
namespace {

using RenderTemplate = void (*)(const TracedText&, const Data&, Output&);

bool hasEnding(std::string_view path, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings,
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

// By the file's ending, or else by the shape of its tags. Null for a plain file. `$VAR` and `${VAR}` count
// only in a file named as a template of no particular language.
RenderTemplate languageOf(std::string_view path, std::string_view text) {
  if (hasEnding(path, {".j2", ".jinja", ".jinja2"})) return jinja::render;
  if (hasEnding(path, {".erb"})) return erb::render;
  if (hasEnding(path, {".epp"})) return puppet::render;
  if (hasEnding(path, {".tftpl"})) return terraform::render;

  const auto anything = [](std::string_view) { return true; };
  const auto isPuppetCode = [](std::string_view code) {
    return code.starts_with('$') || code.starts_with('|');
  };
  const auto isDirective = [](std::string_view code) { return code == "endif" || code == "endfor"; };
  if (hasTag(text, "{%", "%}", anything)) return jinja::render;
  if (hasTag(text, "{{", "}}", isGoCode)) return go::render;
  if (hasTag(text, "{{", "}}", isJinjaCode)) return jinja::render;
  if (hasTag(text, "{#", "#}", anything)) return jinja::render;
  if (hasTag(text, "<%", "%>", isPuppetCode)) return puppet::render;
  if (hasTag(text, "<%", "%>", anything)) return erb::render;
  if (hasTag(text, "%{", "}", isDirective)) return terraform::render;
  if (hasEnding(path, {".in", ".template", ".templ", ".tmpl", ".tpl", ".envsubst"})) return shell::render;
  if (hasPlaceholder(text)) return shell::renderAtSigns;
  return nullptr;
}

std::shared_ptr<const config::Rendering> renderAlone(const SourceFile& file, const Data& given) {
  const RenderTemplate render = languageOf(file.name(), file.text());
  if (render == nullptr) return nullptr;
  Output out;
  render(textOf(file), given, out);
  return std::make_shared<config::Rendering>(
      config::Rendering{withGivenExpressions(out.asConfig(), given), out.failure()});
}

// "x.y" for "{{- x.y }}", "<%= @x.y %>" and "${x.y}".
std::string_view expressionIn(std::string_view tag) {
  tag.remove_prefix(std::min(tag.find_first_not_of("{<%=-+~@$ \t"), tag.size()));
  return tag.substr(0, tag.find_last_not_of("}>%-+~@ \t\r\n") + 1);
}

}  // namespace

config::Renderer rendererFor(const Data& given, Renderings ready) {
  // Every daemon of every host reads the file again.
  struct RenderedSoFar {
    std::mutex mutex;
    Renderings byPath;
    std::map<const SourceFile*, std::shared_ptr<const config::Rendering>> byFile;
  };
  const auto done = std::make_shared<RenderedSoFar>();
  done->byPath = std::move(ready);
  return [done, given](const SourceFile& file) {
    if (const auto found = done->byPath.find(file.name()); found != done->byPath.end()) return found->second;
    const std::lock_guard lock(done->mutex);
    const auto [entry, isNew] = done->byFile.try_emplace(&file);
    if (isNew) entry->second = renderAlone(file, given);
    return entry->second;
  };
}

config::RenderedText withGivenExpressions(config::RenderedText rendered, const Data& given) {
  if (given.members().empty() || !rendered.text.hasHole()) return rendered;
  config::RenderedText filled;
  auto tag = rendered.tags.begin();
  for (config::Segment segment : rendered.text.segments()) {
    for (; tag != rendered.tags.end() && tag->offset <= segment.range.begin; ++tag)
      filled.tags.emplace_back(*tag).offset = filled.text.size();
    const auto isItsKey = [&segment](const auto& member) {
      return segment.hole == config::Hole::SiteTemplate && !member.first.empty() &&
             expressionIn(member.first) == expressionIn(segment.span.text());
    };
    const auto* const member = firstThat(given.members(), isItsKey);
    const std::optional<std::string> value = member != nullptr ? plainText(member->second) : std::nullopt;
    if (value) {
      segment.hole = config::Hole::None;
      segment.variable = member->second.variable();
    }
    filled.text.append(value ? *value : segment.range.of(rendered.text.str()), segment);
  }
  for (; tag != rendered.tags.end(); ++tag) filled.tags.emplace_back(*tag).offset = filled.text.size();
  return filled;
}

}  // namespace condor_policy::repository
