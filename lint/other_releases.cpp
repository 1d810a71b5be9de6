#include "lint/other_releases.h"

#include <set>

#include "engine/config/grounds.h"
#include "engine/facts/later_releases.h"
#include "engine/source/text.h"

namespace condor_policy::lint {
namespace {

// They say that HTCondor does not have a name, and a release is free to add one.
bool isAboutUnknownName(const Rule& rule) {
  return matchesAnyWildcard(rule.name, {"bad-function-call", "attribute-never-defined", "undefined-macro",
                                        "knob-never-read", "dead-prefix", "unknown-auth-method"});
}

// Text that is broken in itself, and a promise, whose proof has weighed its own grounds.
bool holdsInAnyRelease(const Rule& rule) {
  return rule.group == &kSyntax || rule.group == &kProject || rule.name == "expression-syntax";
}

void allowForNewerRelease(const Rule& rule, Finding& finding) {
  Severity most = holdsInAnyRelease(rule) ? Severity::Error : Severity::Warning;
  if (isAboutUnknownName(rule)) most = Severity::Note;
  if (most == Severity::Error || finding.severity == Severity::Note || finding.severity == most) return;
  finding.severity = most;
  finding.related.push_back(
      {{},
       cat("only a ", severityName(most), ", since ", config::newerRelease(finding.host->version()).clause)});
}

void noteLaterRelease(const Rule& rule, Finding& finding) {
  const CondorVersion version = finding.host->version();
  const std::vector<std::string_view> words =
      splitAny(finding.primary.text(), " \t\r\n,.:()[]{}$<>=!&|?+*/-");
  for (const std::string_view name : std::set(words.begin(), words.end())) {
    const auto note = [&](std::optional<CondorVersion> since, std::string_view what) {
      if (since) finding.related.push_back({{}, cat("HTCondor has ", what, name, " from ", since->text())});
    };
    if (rule.name == "undefined-macro") note(facts::laterReleaseWithDefault(name, version), "a default for ");
    if (rule.group == &kExpressions) note(facts::laterReleaseWithAttribute(name, version), "the attribute ");
    if (rule.group == &kKnobs) note(facts::laterReleaseWithSubsystem(name, version), "the daemon ");
  }
}

}  // namespace

void allowForOtherReleases(const Rule& rule, Finding& finding) {
  if (finding.host->version().isNewerThanFacts()) {
    allowForNewerRelease(rule, finding);
  } else if (finding.primary) {
    noteLaterRelease(rule, finding);
  }
}

}  // namespace condor_policy::lint
