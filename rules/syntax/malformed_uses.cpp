#include "rules/syntax/malformed_uses.h"

#include <algorithm>

#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

struct MalformedUse {
  classad::Range range;
  std::string_view name;
};

// `${X}`, `$( X )` or `$X` at a dollar sign that expansion has left.
std::optional<MalformedUse> readMalformedUse(std::string_view text, std::size_t dollar) {
  const std::string_view rest = text.substr(dollar + 1);
  if (rest.empty() || (dollar > 0 && text[dollar - 1] == '$')) return std::nullopt;
  if (rest.front() == '{' || rest.front() == '(') {
    constexpr std::size_t kLongestUse = 200;
    const std::size_t close = rest.substr(0, kLongestUse).find(rest.front() == '{' ? '}' : ')');
    if (close == std::string_view::npos) return std::nullopt;
    return MalformedUse{{dollar, dollar + close + 2}, trim(rest.substr(1, close - 1))};
  }
  const std::string_view name(rest.begin(), std::find_if_not(rest.begin(), rest.end(), isWordCharacter));
  return MalformedUse{{dollar, dollar + 1 + name.size()}, name};
}

}  // namespace

std::vector<lint::Finding> findMalformedUses(const LiveValue& value, const pool::Host& host) {
  const config::Expansion& expansion = value.knob->expansion();
  const std::string_view text = expansion.text.str();
  std::vector<lint::Finding> findings;
  for (std::size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
    const std::optional<MalformedUse> use = readMalformedUse(text, at);
    if (!use || use->name.empty() || !isByAdministrator(expansion.statementAt(at))) continue;
    const std::string_view written = use->range.of(text);
    const config::Setting setting = host.config().lookup(use->name);
    // A bare $NAME is often for a shell, so only the site's own macro counts.
    const bool isBare = written.size() == use->name.size() + 1;
    const Span span = expansion.spanOf(use->range);
    if (!(isBare ? isByAdministrator(setting.statement) : setting.defined()) || span.text() != written)
      continue;
    const std::string corrected = cat("$(", use->name, ")");
    findings.push_back(
        {.message = cat(value.failsToParse() ? value.knob->name() + " does not parse, because " : "", written,
                        " is not expanded: it stays in the value as typed"),
         .primary = span,
         .fix = lint::Fix::replace(span, corrected, lint::Safety::ChangesBehaviour, "write " + corrected),
         .severity = value.failsToParse() ? Severity::Error : Severity::Warning});
  }
  return findings;
}

}  // namespace condor_policy::rules
