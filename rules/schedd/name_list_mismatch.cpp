#include "engine/schedd/job_router.h"
#include "rules/expressions/attribute_lists.h"

namespace condor_policy::rules {
namespace {

using pool::DaemonKind;

// Knobs named prefix + entry + suffix, which a daemon reads only for the entries of a list.
struct Family {
  DaemonKind daemon;
  std::string_view list;
  std::string_view prefix;
  std::string_view suffix;
  std::string_view noun;
  // What is defined and not listed is a stock to choose from.
  bool isStock = false;

  std::string knobFor(std::string_view entry) const { return cat(prefix, entry, suffix); }
};

// Those of DaemonKind::Other are the job router's.
constexpr std::array<Family, 13> kFamilies = {{
    {DaemonKind::Other, "JOB_ROUTER_ROUTE_NAMES", "JOB_ROUTER_ROUTE_", "", "route"},
    {DaemonKind::Other, "JOB_ROUTER_PRE_ROUTE_TRANSFORM_NAMES", "JOB_ROUTER_TRANSFORM_", "", "transform",
     true},
    {DaemonKind::Other, "JOB_ROUTER_POST_ROUTE_TRANSFORM_NAMES", "JOB_ROUTER_TRANSFORM_", "", "transform",
     true},
    {DaemonKind::Schedd, "SUBMIT_REQUIREMENT_NAMES", "SUBMIT_REQUIREMENT_", "", "submit requirement"},
    {DaemonKind::Schedd, "JOB_TRANSFORM_NAMES", "JOB_TRANSFORM_", "", "job transform"},
    {DaemonKind::Schedd, "SYSTEM_PERIODIC_HOLD_NAMES", "SYSTEM_PERIODIC_HOLD_", "", "hold policy"},
    {DaemonKind::Schedd, "SYSTEM_PERIODIC_RELEASE_NAMES", "SYSTEM_PERIODIC_RELEASE_", "", "release policy"},
    {DaemonKind::Schedd, "SYSTEM_PERIODIC_REMOVE_NAMES", "SYSTEM_PERIODIC_REMOVE_", "", "removal policy"},
    {DaemonKind::Schedd, "SCHEDD_CRON_JOBLIST", "SCHEDD_CRON_", "_EXECUTABLE", "cron job"},
    {DaemonKind::Startd, "STARTD_CRON_JOBLIST", "STARTD_CRON_", "_EXECUTABLE", "cron job"},
    {DaemonKind::Startd, "SLOT_REQUIREMENTS_CLAUSES", "", "", "clause"},
    {DaemonKind::Startd, "PSLOT_REQUIREMENTS_CLAUSES", "", "", "clause"},
    {DaemonKind::Startd, "DSLOT_REQUIREMENTS_CLAUSES", "", "", "clause"},
}};

// The startd makes some clauses itself, and others may be set for one type of slot alone.
bool isOtherClause(const pool::Daemon& startd, const std::string& name) {
  const std::vector<std::string> assigned = assignedKnobs(startd);
  return matchesAnyWildcard(name, {"Healthy", "WithinResourceLimits", "IsOwner", "CpuBusy"}) ||
         std::ranges::any_of(assigned, [&name](const std::string& one) {
           return matchesWildcard(one, "SLOT_TYPE_*_" + name);
         });
}

bool isCompanion(const Family& family, std::string_view knob) {
  return equalsIgnoreCase(knob, family.list) ||
         matchesAnyWildcard(knob, {"*_REASON", "*_SUBCODE", "*_IS_WARNING"});
}

bool isUsedAsMacro(const pool::Daemon& daemon, std::string_view knob) {
  return std::ranges::any_of(daemon.config().mentions(), [knob](const config::Mention& mention) {
    const bool extendsItself =
        mention.statement != nullptr && equalsIgnoreCase(mention.statement->name, knob);
    return equalsIgnoreCase(mention.name, knob) && !extendsItself &&
           mention.kind != config::MentionKind::IfDefined;
  });
}

// An entry that is listed in a branch not taken is switched off on purpose.
bool isListedElsewhere(const Family& family, const pool::Daemon& daemon, std::string_view entry) {
  return std::ranges::any_of(daemon.config().statements(), [&](const config::Statement& statement) {
    // HTCondor-CE ships a route, which a site switches off by setting the list anew.
    return (statement.taken == config::Taken::No || family.daemon == DaemonKind::Other) &&
           equalsIgnoreCase(statement.name, family.list) && containsIgnoreCase(statement.value.str(), entry);
  });
}

std::vector<std::string> unlistedEntries(const Family& family, const pool::Daemon& daemon) {
  const pool::Knob& list = daemon.knob(family.list);
  std::vector<std::string> entries;
  if (family.prefix.empty()) return entries;
  for (const std::string& name : assignedKnobs(daemon)) {
    if (!matchesWildcard(name, family.knobFor("*")) || isCompanion(family, name)) continue;
    const std::size_t frame = family.prefix.size() + family.suffix.size();
    std::string entry = name.substr(family.prefix.size(), name.size() - frame);
    const pool::Knob& knob = daemon.knob(name);
    if (list.isKnown() && !list.lists(entry) && knob.isWritten() && knob.isSet() &&
        !isUsedAsMacro(daemon, name) && !isListedElsewhere(family, daemon, entry)) {
      entries.push_back(std::move(entry));
    }
  }
  return entries;
}

// HTCondor-CE's own files, or JOB_ROUTER_ENTRIES, may define what a router's list names.
bool mayBeDefinedElsewhere(const Family& family, const pool::Daemon& daemon) {
  if (family.daemon != DaemonKind::Other) return false;
  const auto isSet = [&daemon](const char* name) { return daemon.knob(name).isSet(); };
  return daemon.presence() != pool::Presence::Listed || isSet("JOB_ROUTER_ENTRIES") ||
         isSet("JOB_ROUTER_ENTRIES_FILE") || isSet("JOB_ROUTER_ENTRIES_CMD");
}

// A reason or the like, for a name that is one slip away from a listed one.
void checkCompanions(lint::RuleContext& context, const Family& family, const pool::Daemon& daemon) {
  for (const std::string& name : assignedKnobs(daemon)) {
    for (const std::string_view suffix : {"_REASON", "_SUBCODE", "_IS_WARNING"}) {
      if (family.prefix.empty() || !matchesWildcard(name, cat(family.prefix, "*", suffix))) continue;
      const std::string entry =
          name.substr(family.prefix.size(), name.size() - family.prefix.size() - suffix.size());
      const std::optional<std::string> meant = closestName(entry, daemon.knob(family.list).list());
      if (!meant || daemon.knob(family.list).lists(entry) || daemon.knob(family.knobFor(entry)).isSet() ||
          !daemon.knob(name).isWritten() || isUsedAsMacro(daemon, name))
        continue;
      context.add({.message = cat(name, " is never used: there is no ", family.noun, ' ', entry),
                   .primary = daemon.knob(name).nameSpan(),
                   .fix = lint::Fix::advice(cat("write ", family.knobFor(*meant), suffix))});
    }
  }
}

// The reason or the like of a listed entry, if this name is one slip away from it.
std::optional<std::string> companionMeantBy(const pool::Knob& knob, const Family& family,
                                            const pool::Knob& list) {
  if (!family.list.starts_with("SUBMIT_") && !family.list.starts_with("SYSTEM_")) return std::nullopt;
  for (const std::string& entry : list.list()) {
    const std::string stem = family.knobFor(entry) + "_";
    if (!startsWithIgnoreCase(knob.name(), stem)) continue;
    const std::vector<std::string> endings = {"REASON",
                                              family.list.starts_with("SUBMIT_") ? "IS_WARNING" : "SUBCODE"};
    if (const auto ending = closestName(knob.name().substr(stem.size()), endings)) return stem + *ending;
  }
  return std::nullopt;
}

void checkFamily(lint::RuleContext& context, const Family& family, const pool::Daemon& daemon) {
  if (!lint::isKnobRead(family.list, daemon.version())) return;
  const pool::Knob& list = daemon.knob(family.list);
  std::vector<std::string> unlisted = unlistedEntries(family, daemon);

  for (const config::TracedText& item : list.items()) {
    const pool::Knob& knob = daemon.knob(family.knobFor(item.str()));
    // One that is set to nothing is switched off on purpose.
    if (item.hasHole() || !writtenSpan(item) || knob.isSet() || !knob.isDefault()) continue;
    if (family.prefix.empty() && isOtherClause(daemon, item.str())) continue;
    lint::Finding finding = {.message = cat("the ", family.noun, ' ', item.str(), " does nothing: ",
                                            family.list, " lists it, but ", knob.name(), " is not set"),
                             .primary = item.span(),
                             .fix = lint::Fix::advice("define it, or take it off the list"),
                             .restsOn = {&list, &knob},
                             .isAboutMissing = true};
    if (family.isStock)
      finding.message = cat("the job router routes no job: ", family.list, " lists ", item.str(), ", but ",
                            knob.name(), " is not set");
    const std::optional<std::string> meant = closestName(item.str(), unlisted);
    if (!meant && mayBeDefinedElsewhere(family, daemon)) continue;
    if (meant) {
      finding.isAboutMissing = false;
      finding.related.push_back(
          {daemon.knob(family.knobFor(*meant)).nameSpan(), "this one is defined, but not listed"});
      finding.fix = lint::Fix::replace(item.span(), *meant);
      std::erase(unlisted, *meant);
    }
    context.add(std::move(finding));
  }

  if (list.isSet()) checkCompanions(context, family, daemon);
  if (family.isStock || (!list.isWritten() && mayBeDefinedElsewhere(family, daemon))) return;
  for (const std::string& entry : unlisted) {
    const pool::Knob& knob = daemon.knob(family.knobFor(entry));
    if (const std::optional<std::string> meant = companionMeantBy(knob, family, list)) {
      context.add({.message = cat(knob.name(), " has no effect; did you mean ", *meant, "?"),
                   .primary = knob.nameSpan(),
                   .fix = lint::Fix::advice("write " + *meant)});
      continue;
    }
    const std::string line = cat(family.list, " = $(", family.list, ") ", entry);
    lint::Finding finding = {
        .message =
            cat("the ", family.noun, ' ', entry, " is never loaded: ", family.list, " does not list it"),
        .primary = knob.nameSpan(),
        .fix = list.isWritten() ? lint::Fix::insertLineAfter(list.statement()->span, line)
                                : lint::Fix::advice("add " + line),
        .restsOn = {&list, &knob},
        .isAboutMissing = true};
    if (list.isWritten()) finding.related.push_back({list.valueSpan(), "the list is last set here"});
    context.add(std::move(finding));
  }
}

void checkNameLists(lint::RuleContext& context, const pool::Host& host) {
  for (const pool::Daemon* daemon : possibleDaemons(host)) {
    for (const Family& family : kFamilies) {
      if (family.daemon == daemon->kind() && family.daemon != DaemonKind::Other)
        checkFamily(context, family, *daemon);
    }
  }
  const pool::Daemon* const router = schedd::routerOn(host);
  for (const Family& family : kFamilies) {
    if (router != nullptr && family.daemon == DaemonKind::Other) checkFamily(context, family, *router);
  }
}

}  // namespace

extern const lint::Rule kNameListMismatch{
    .name = "name-list-mismatch",
    .group = &lint::kSchedd,
    .summary =
        "A named policy, transform, route or cron job that is defined but not listed, or listed but not "
        "defined.",
    .why = R"(HTCondor loads a submit requirement, a job transform, a named periodic policy or a cron job
only if its `_NAMES` or `_JOBLIST` knob lists it. A listed name with no definition costs at most a line in
the log.)",
    .exceptions = R"(Letter case does not matter. An entry may serve as a macro in another, be set to
nothing, or be listed only under an `if`.)",
    .bad = R"(use ROLE : Submit
SUBMIT_REQUIREMENT_NotRoot = Owner != "root"
)",
    .good = R"(use ROLE : Submit
SUBMIT_REQUIREMENT_NAMES = $(SUBMIT_REQUIREMENT_NAMES) NotRoot
SUBMIT_REQUIREMENT_NotRoot = Owner != "root"
)",
    .upstream = "condor_schedd.V6/schedd.cpp, `Scheduler::Init`",
    .checkHost = checkNameLists,
};

}  // namespace condor_policy::rules
