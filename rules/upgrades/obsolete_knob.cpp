#include "rules/upgrades/dated_knobs.h"

namespace condor_policy::rules {
namespace {

bool isOldRouteSyntax(const facts::KnobFacts& knob) { return knob.successor == "JOB_ROUTER_ROUTE_NAMES"; }

// HOSTALLOW_X and X_EXPRS take the same values as their successors.
bool wasOnlyRenamed(const facts::KnobFacts& knob) {
  return !knob.successor.empty() && (knob.name.starts_with("HOST") || knob.name.ends_with("_EXPRS"));
}

lint::Fix renameFix(const pool::Host& host, const DatedKnob& knob) {
  const std::string successor = toUpper(knob.facts.successor);
  // A new name would then overwrite the other, or be overwritten.
  if (!knob.facts.prefix.empty() || host.knob(successor).isSet() ||
      knob.assignments.size() != host.config().assignmentsTo(knob.first().name).size()) {
    return lint::Fix::advice(cat("add its items to ", successor, ", and delete it"));
  }
  lint::Fix fix{cat("rename it ", successor)};
  for (const config::Statement* assignment : knob.assignments) {
    fix.edits.push_back({assignment->nameSpan, successor});
    for (const config::SelfReference& reference : assignment->selfReferences) {
      if (reference.span == assignment->opSpan) continue;
      if (reference.hasDefault) return lint::Fix::advice(fix.description);
      fix.edits.push_back({reference.span, cat("$(", successor, ")")});
    }
  }
  return fix;
}

lint::Fix successorFix(const pool::Host& host, const DatedKnob& knob) {
  if (wasOnlyRenamed(knob.facts)) return renameFix(host, knob);
  if (isOldRouteSyntax(knob.facts)) {
    return lint::Fix::advice(
        "write each route as JOB_ROUTER_ROUTE_<name>, and list it in JOB_ROUTER_ROUTE_NAMES");
  }
  if (!knob.facts.successor.empty()) return lint::Fix::advice(cat("use ", knob.facts.successor, " instead"));
  if (containsIgnoreCase(knob.facts.name, "GSI") || knob.facts.name == "GRIDMAP") {
    return lint::Fix::advice("authenticate with IDTOKENS or SSL instead");
  }
  return lint::Fix::advice("delete it once no host runs an older release");
}

lint::Finding aboutDeprecated(const pool::Host& host, const DatedKnob& knob) {
  const std::string& name = knob.first().name;
  if (isOldRouteSyntax(knob.facts)) {
    const pool::Knob& gate = host.viewAs("JOB_ROUTER").knob("JOB_ROUTER_USE_DEPRECATED_ROUTER_ENTRIES");
    if (gate.isKnown() && !gate.boolean().value_or(false)) {
      lint::Finding finding = knob.finding(cat(name, " has no effect unless ", gate.name(), " is true"));
      finding.restsOn = {&gate};
      finding.isAboutMissing = gate.isDefault();
      return finding;
    }
  }
  lint::Finding finding = knob.finding(cat(name, " still works, but is deprecated"));
  finding.severity = Severity::Note;
  return finding;
}

void reportRemovedDaemons(lint::RuleContext& context, const pool::Host& host) {
  const pool::Knob& list = host.knob("DAEMON_LIST");
  for (const config::TracedText& item : list.items()) {
    const std::string& name = item.str();
    if (!item.span() || facts::findSubsystem(name, host.version())) continue;
    const std::optional<facts::Subsystem> former = facts::findSubsystem(name, CondorVersion::oldest());
    if (!former || !former->isDaemon) continue;
    context.add({.message = cat("the master cannot start ", name, ": HTCondor ", host.version().text(),
                                " no longer has that daemon"),
                 .primary = item.span(),
                 .fix = lint::Fix::advice("take it out of DAEMON_LIST"),
                 .restsOn = {&list}});
  }
}

bool grantsMoreThan(const pool::Knob& old, const pool::Knob& successor) {
  if (successor.lists("*") || successor.lists("*/*") || successor.text() == old.text()) return false;
  // What a hole stands for is most likely in both.
  if (successor.isWritten() && !(successor.isKnown() && old.isKnown())) return false;
  return !old.isKnown() || std::ranges::any_of(old.list(), [&successor](const std::string& item) {
    return !successor.lists(item) && !successor.lists("*/" + item);
  });
}

// True if it granted or denied access that nothing else does, has a successor that the site has not set, is a
// policy or a template's option, or turned a feature on. What only tuned a feature that is gone leaves
// nothing to do.
bool isMissed(const DatedKnob& knob, const pool::Host& host) {
  const std::string_view name = knob.facts.name;
  const pool::Knob& old = host.knob(knob.first().name);
  // The OWNER level let a machine's owner vacate it. A pool that still lists GSI as a method is told so
  // there.
  if (matchesAnyWildcard(name, {"*ALLOW_OWNER*", "GSI_*", "GRIDMAP", "*_REFRESH"}) ||
      containsIgnoreCase(old.name(), "ALLOW_OWNER")) {
    return false;
  }
  if (!knob.facts.successor.empty()) {
    const pool::Knob& successor = host.knob(knob.facts.successor);
    if (name.starts_with("HOST") || name.starts_with("DENY")) return grantsMoreThan(old, successor);
    const bool definesRoutes = name.starts_with("JOB_ROUTER_");
    return definesRoutes || (!successor.isWritten() && successor.text() != old.text());
  }
  const bool isSwitch =
      matchesAnyWildcard(name, {"ENABLE_*", "USE_*", "*_ENABLED", "GLEXEC_*", "ALLOW_*", "REQUIRE_*"});
  // A template's variable promises its user a choice.
  const bool isOption =
      std::ranges::any_of(knob.first().value.segments(), [](const config::Segment& segment) {
        return segment.variable || segment.hole == config::Hole::SiteTemplate;
      });
  return isOption || knob.facts.type == facts::KnobType::Expression ||
         (isSwitch && equalsIgnoreCase(old.text(), "true"));
}

void checkObsoleteKnob(lint::RuleContext& context, const pool::Host& host) {
  for (const DatedKnob& knob : context.shared<DatedKnobs>(host).all) {
    if (knob.facts.status == facts::KnobStatus::NotYet) continue;
    lint::Finding finding =
        knob.facts.status == facts::KnobStatus::Deprecated
            ? aboutDeprecated(host, knob)
            : knob.finding(cat(knob.first().name, " has no effect: HTCondor stopped reading it in ",
                               releaseName(knob.facts.removedIn.value_or(host.version()))));
    finding.fix = successorFix(host, knob);
    if (!isMissed(knob, host)) finding.severity = Severity::Note;
    context.add(std::move(finding));
  }
  reportRemovedDaemons(context, host);
}

}  // namespace

extern const lint::Rule kObsoleteKnob{
    .name = "obsolete-knob",
    .group = &lint::kUpgrades,
    .summary = "A knob or daemon that only earlier releases had, or that is on its way out.",
    .why = R"(HTCondor says nothing of a knob that it has stopped reading. After an upgrade
`HOSTALLOW_WRITE` authorises nobody, and `JOB_ROUTER_ENTRIES` routes nothing.

It is a warning if the site loses something: access that no other list grants or denies, routes, a policy,
a feature that it turned on, or a value that the successor does not have. Any other is a note, and so is a
deprecated knob. `STARTD_EXPRS` and its like are still merged into `STARTD_ATTRS`, but per-slot values are
not applied to the names that they list.)",
    .exceptions = R"(If the host runs an older release, say so with `--condor-version` or in the project
file. A name that another value expands, an empty value and a setting behind `if version` are left alone.)",
    .bad = "HOSTALLOW_READ = *.example.org\n",
    .good = "ALLOW_READ = *.example.org\n",
    .upstream = "each release's knob table and look-ups; condor_utils/condor_config.cpp, `config_fill_ad`",
    .checkHost = checkObsoleteKnob,
};

}  // namespace condor_policy::rules
