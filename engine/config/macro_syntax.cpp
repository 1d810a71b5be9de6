#include "engine/config/macro_syntax.h"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/config/config_limits.h"
#include "engine/source/text.h"

namespace condor_policy::config {
namespace {

constexpr std::array<std::pair<std::string_view, MacroFunction>, 12> kFunctionNames = {{
    {"", MacroFunction::None},
    {"ENV", MacroFunction::Env},
    {"RANDOM_CHOICE", MacroFunction::RandomChoice},
    {"RANDOM_INTEGER", MacroFunction::RandomInteger},
    {"CHOICE", MacroFunction::Choice},
    {"SUBSTR", MacroFunction::Substr},
    {"INT", MacroFunction::Int},
    {"REAL", MacroFunction::Real},
    {"STRING", MacroFunction::String},
    {"EVAL", MacroFunction::Eval},
    {"BASENAME", MacroFunction::Basename},
    {"DIRNAME", MacroFunction::Dirname},
}};

std::optional<MacroFunction> functionNamed(std::string_view name, MacroSyntax syntax) {
  if (syntax == MacroSyntax::TemplateArguments && !name.empty()) return std::nullopt;
  if (name.starts_with('F') && name.find_first_not_of("pnxdqabfwuPNXDQABFWU", 1) == std::string_view::npos) {
    return MacroFunction::FileParts;
  }
  for (const auto& [spelling, function] : kFunctionNames) {
    if (name == spelling) return function;
  }
  return std::nullopt;
}

bool isAllowedInBody(char c, bool inDefault, MacroSyntax syntax) {
  if (syntax == MacroSyntax::TemplateArguments) {
    return inDefault || isDigit(c) || c == '?' || c == '#' || c == '+';
  }
  return isNameCharacter(c) || (inDefault && std::string_view("$ ,\\:").find(c) != std::string_view::npos);
}

// Where the body that starts at `at` stops: at its `)`, at a character that it may not hold, or at the end.
std::size_t endOfBody(std::string_view text, std::size_t at, MacroFunction function, MacroSyntax syntax) {
  const auto nextClose = [&] { return std::min(text.find(')', at), text.size()); };
  if (function != MacroFunction::None && function != MacroFunction::Env) return nextClose();
  for (bool inDefault = false; at < text.size() && text[at] != ')'; ++at) {
    if (text[at] == ':') {
      inDefault = true;
    } else if (inDefault && text[at] == '(') {
      // HTCondor does not count nesting: the first `)` closes it.
      at = nextClose();
    } else if (!isAllowedInBody(text[at], inDefault, syntax)) {
      break;
    }
  }
  return std::min(at, text.size());
}

}  // namespace

bool isNameCharacter(char c) { return isWordCharacter(c) || c == '.' || c == '/'; }

bool isLegalName(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, isNameCharacter);
}

std::string_view MacroCall::body() const { return Range{text.find('(') + 1, text.size() - 1}.of(text); }

std::optional<Range> MacroCall::defaultRange() const {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  return Range{colon + 1, text.size() - 1};
}

MacroMatch findMacro(std::string_view text, const MacroSearch& search) {
  MacroMatch match;
  // The last byte that any failed candidate looked at.
  std::size_t reach = 0;
  std::size_t at = 0;
  while ((match.begin = text.find('$', at)) != std::string_view::npos && match.work <= kMaxScannedBytes) {
    if (match.begin > reach) match.unsettled = match.begin;
    // `$$(X)` belongs to the job, and is found here as the unknown function "$".
    at = match.begin + (text.substr(match.begin).starts_with("$$") ? 2 : 1);
    while (at < text.size() && isWordCharacter(text[at])) ++at;
    std::size_t end = at;
    const std::optional<MacroFunction> function =
        text.substr(at).starts_with('(') ? functionNamed(Range{match.begin + 1, at}.of(text), search.syntax)
                                         : std::nullopt;
    if (function) end = endOfBody(text, at + 1, *function, search.syntax);
    match.work += end - match.begin;
    if (function && text.substr(end).starts_with(')')) {
      const MacroCall call{*function, Range{match.begin, end + 1}.of(text)};
      if (!search.accept || search.accept(call)) {
        match.call = call;
        break;
      }
      at = end;
    }
    reach = std::max(reach, end);
  }
  return match;
}

}  // namespace condor_policy::config
