#include "rules/security/security_settings.h"

#include <tuple>

namespace condor_policy::rules {
namespace {

bool daemonFallsBackToWrite(const pool::Daemon& daemon) {
  constexpr CondorVersion kFallbackRemoved{8, 9, 12};
  return daemon.version() < kFallbackRemoved ||
         daemon.knob("LEGACY_ALLOW_SEMANTICS").boolean().value_or(true);
}

std::vector<std::string_view> levelsTried(const pool::Daemon& daemon, std::string_view level) {
  std::vector<std::string_view> levels = {level};
  if (level.starts_with("ADVERTISE_")) levels.emplace_back("DAEMON");
  if (levels.back() == "DAEMON" && daemonFallsBackToWrite(daemon)) levels.emplace_back("WRITE");
  levels.emplace_back("DEFAULT");
  return levels;
}

SecuritySetting firstSetOf(const pool::Daemon& daemon, const std::vector<std::string>& names) {
  SecuritySetting setting;
  for (const std::string& name : names) {
    setting.tried.push_back(&daemon.knob(name));
    if (setting.isSet()) break;
  }
  return setting;
}

}  // namespace

std::vector<SecurityItem> securityItems(const pool::Knob& list) {
  const config::Expansion& expansion = list.expansion();
  const std::string& text = expansion.text.str();
  std::vector<SecurityItem> items;
  for (const std::string_view item : splitAny(text)) {
    // The rest was meant as a comment, which is another rule's finding.
    if (item.starts_with('#')) break;
    const config::Range range = lint::rangeOf(item, text);
    items.push_back({std::string(item), list.spanOf(range), expansion.statementAt(range.begin),
                     expansion.text.slice(range).firstHole()});
  }
  return items;
}

SecurityDemand SecuritySetting::demand() const {
  if (!isSet()) return SecurityDemand::Optional;
  if (!knob().isKnown()) return SecurityDemand::Unknown;
  // HTCondor reads only the first letter, so YES and TRUE do for REQUIRED.
  switch (toUpper(knob().text().front())) {
    case 'R':
    case 'Y':
    case 'T': return SecurityDemand::Required;
    case 'P': return SecurityDemand::Preferred;
    case 'O': return SecurityDemand::Optional;
    case 'N':
    case 'F': return SecurityDemand::Never;
    default: return SecurityDemand::Unknown;
  }
}

SecuritySetting securitySetting(const pool::Daemon& daemon, std::string_view level,
                                std::string_view feature) {
  const auto nameAt = [feature](std::string_view tried) { return cat("SEC_", tried, "_", feature); };
  return firstSetOf(daemon, mapEach(levelsTried(daemon, level), nameAt));
}

SecuritySetting accessList(const pool::Daemon& daemon, std::string_view verb, std::string_view level) {
  std::vector<std::string> names;
  for (const std::string_view tried : levelsTried(daemon, level)) {
    names.push_back(cat(verb, "_", tried, "_", daemon.subsystem()));
    names.push_back(cat(verb, "_", tried));
  }
  return firstSetOf(daemon, names);
}

bool assignsAny(const pool::Daemon& daemon, std::string_view part, bool (*test)(const pool::Knob&)) {
  return std::ranges::any_of(daemon.config().assignedNames(), [&](const std::string& name) {
    return containsIgnoreCase(name, part) && test(daemon.knob(name));
  });
}

lint::Finding asOneFinding(const pool::Host& host, std::vector<lint::Finding> findings,
                           const std::string& note) {
  const std::vector<config::ReadFile>& files = host.config().files();
  std::ranges::stable_sort(findings, {}, [&files](const lint::Finding& finding) {
    return std::tuple(finding.severity == Severity::Note, finding.severity == Severity::Warning,
                      std::ranges::find(files, finding.primary.file, &config::ReadFile::file),
                      finding.primary.begin);
  });
  lint::Finding first = findings.front();
  for (std::size_t i = 1; i < findings.size(); ++i) {
    if (findings[i].primary != findings[i - 1].primary && findings[i].primary != first.primary)
      first.related.push_back({findings[i].primary, note});
  }
  return first;
}

AccessEntry AccessEntry::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string_view head = text.substr(0, slash);
  const bool namesUser = hasText(head, "@");
  if (slash == std::string_view::npos) return namesUser ? AccessEntry{text, "*"} : AccessEntry{"*", text};
  // "10.0.0.0/8" is a network, not a user and a host.
  const bool isNetwork = !namesUser && !head.empty() && (isDigit(head.front()) || hasText(head, ":"));
  return isNetwork ? AccessEntry{"*", text} : AccessEntry{head, text.substr(slash + 1)};
}

}  // namespace condor_policy::rules
