#include "rules/expressions/site_attributes.h"

namespace condor_policy::rules {
namespace {

// A list whose items name attributes of an ad, and not macros.
struct SelectingList {
  pool::DaemonKind daemon;
  std::string_view knobs;
  facts::Carrier ad;
  std::string_view loss;
};

constexpr std::array<SelectingList, 5> kSelectingLists = {{
    {pool::DaemonKind::Startd, "STARTD_SLOT_ATTRS STARTD_SLOT_EXPRS STARTD_PARTITIONABLE_SLOT_ATTRS",
     facts::Carrier::Slot, "is not shared between slots"},
    {pool::DaemonKind::Startd, "STARTD_JOB_ATTRS STARTD_JOB_EXPRS", facts::Carrier::Job,
     "is not copied to the slot"},
    {pool::DaemonKind::Schedd, "SYSTEM_JOB_MACHINE_ATTRS", facts::Carrier::Slot,
     "is not recorded in the job"},
    {pool::DaemonKind::Schedd, "IMMUTABLE_JOB_ATTRS PROTECTED_JOB_ATTRS", facts::Carrier::Job,
     "is not protected"},
    {pool::DaemonKind::Master, "EVENT_LOG_JOB_AD_INFORMATION_ATTRS", facts::Carrier::Job, "is not logged"},
}};

// The attributes that the name is the start of, if it stops in the middle of a word.
std::vector<std::string> completionsOf(std::string_view name, facts::Carrier ad, CondorVersion version) {
  constexpr std::size_t kShortestStump = 4;
  std::vector<std::string> found;
  if (name.size() < kShortestStump) return found;
  for (const facts::Attribute& attribute : facts::allAttributes(version)) {
    if (attribute.isOn(ad) && !attribute.isPattern() && attribute.name.size() > name.size() &&
        attribute.name.starts_with(name) &&
        toUpper(attribute.name[name.size()]) != attribute.name[name.size()]) {
      found.emplace_back(attribute.name);
    }
  }
  return found;
}

void checkSelectingList(lint::RuleContext& context, const pool::Daemon& daemon, const pool::Knob& list,
                        const SelectingList& kind) {
  const auto& site = context.shared<SiteAttributes>();
  const std::vector<config::TracedText> items = list.items();
  // Only a submit host logs the events of jobs.
  const bool isIdle = kind.daemon == pool::DaemonKind::Master && daemon.host().statesItsDaemons() &&
                      !daemon.host().runs(pool::DaemonKind::Schedd);
  const Severity severity = isIdle ? Severity::Note : Severity::Warning;
  for (const config::TracedText& item : items) {
    const Span span = writtenSpan(item);
    const std::string& name = item.str();
    if (!span || item.hasHole() || site.isKnown(name, daemon.version()) || isMacro(name, daemon)) continue;
    if (const std::optional<std::string> meant = site.nearestStandard(name, daemon.version())) {
      if (!site.isStandardOn(kind.ad, *meant, daemon.version()) || list.lists(*meant)) continue;
      context.add({.message = cat(*meant, ' ', kind.loss, ": ", list.name(), " spells it ", name),
                   .primary = span,
                   .fix = lint::Fix::replace(span, *meant),
                   .severity = severity,
                   .restsOn = {&list}});
    } else if (&item == &items.back()) {
      const std::vector<std::string> whole = completionsOf(name, kind.ad, daemon.version());
      if (whole.empty()) continue;
      context.add({.message = cat(list.name(), " seems to be cut off: no ", nameOf(kind.ad),
                                  " has an attribute ", name),
                   .primary = span,
                   .fix = lint::Fix::advice("complete the list; this may be " + listInWords(whole, "or", 5)),
                   .severity = severity,
                   .restsOn = {&list}});
    }
  }
}

void checkListedAttributes(lint::RuleContext& context, const pool::Host& host) {
  for (const pool::Daemon* daemon : possibleDaemons(host)) {
    for (const SelectingList& kind : kSelectingLists) {
      if (kind.daemon != daemon->kind()) continue;
      for (const std::string_view name : splitAny(kind.knobs)) {
        if (daemon->knob(name).isWritten()) checkSelectingList(context, *daemon, daemon->knob(name), kind);
      }
    }
  }
}

}  // namespace

extern const lint::Rule kListedAttributeTypo{
    .name = "listed-attribute-typo",
    .group = &lint::kExpressions,
    .summary = "A misspelt or cut-off name in a list of attributes.",
    .why = R"(STARTD_SLOT_ATTRS, STARTD_JOB_ATTRS, SYSTEM_JOB_MACHINE_ATTRS and their like pick attributes
out of an ad. A name that the ad lacks is skipped without a word, so whatever reads the copy finds it
UNDEFINED.)",
    .exceptions = "Names that the site advertises or declares, and names unlike any standard one.",
    .bad = R"(use ROLE : Execute
STARTD_SLOT_ATTRS = State, Activty
)",
    .good = R"(use ROLE : Execute
STARTD_SLOT_ATTRS = State, Activity
)",
    .upstream = "condor_startd.V6/Resource.cpp, `publish_SlotAttrs`",
    .checkHost = checkListedAttributes,
};

}  // namespace condor_policy::rules
