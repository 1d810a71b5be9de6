#include "rules/expressions/attribute_lists.h"

#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

using pool::DaemonKind;

// The subsystem in the name of a list: "STARTD" for "SLOT1_STARTD_ATTRS". Empty for any other knob.
std::string_view ownerOfList(std::string_view knob) {
  constexpr std::size_t kSuffix = std::string_view("_ATTRS").size();
  if (!endsWithIgnoreCase(knob, "_ATTRS") && !endsWithIgnoreCase(knob, "_EXPRS")) return {};
  std::string_view owner = withoutSlotPrefix(knob.substr(0, knob.size() - kSuffix));
  if (startsWithIgnoreCase(owner, "SYSTEM_")) owner.remove_prefix(owner.find('_') + 1);
  return owner;
}

bool setsKnobFor(const pool::Host& host, std::string_view name, DaemonKind kind) {
  const std::string_view subsystem = pool::subsystemName(kind);
  const std::string_view owner = ownerOfList(name);
  if (equalsIgnoreCase(owner, subsystem)) return true;
  if (equalsIgnoreCase(owner, "SUBMIT")) return kind == DaemonKind::Schedd;
  const std::optional<facts::KnobFacts> knob = facts::findKnob(name, host.version());
  return knob && !knob->readers.empty() && knob->mayBeReadBy(subsystem);
}

}  // namespace

std::string_view withoutSlotPrefix(std::string_view knob) {
  for (const std::string_view prefix : {"SLOT_TYPE_", "SLOT"}) {
    if (!startsWithIgnoreCase(knob, prefix)) continue;
    const std::size_t end = knob.find_first_not_of("0123456789", prefix.size());
    if (end != prefix.size() && end != std::string_view::npos && knob[end] == '_')
      return knob.substr(end + 1);
  }
  return knob;
}

Span writtenSpan(const config::TracedText& item) {
  const config::Provider provider = item.segmentAt(0)->provider;
  return provider == config::Provider::File || provider == config::Provider::Override ? item.span() : Span();
}

std::vector<std::string> assignedKnobs(const pool::Daemon& daemon) {
  NameSet names;
  for (const std::string& name : daemon.config().assignedNames()) names.emplace(withoutPrefix(name));
  return {names.begin(), names.end()};
}

std::vector<const pool::Daemon*> possibleDaemons(const pool::Host& host) {
  std::vector<const pool::Daemon*> daemons = host.daemons();
  if (host.statesItsDaemons()) return daemons;
  const std::vector<std::string> names = assignedKnobs(*daemons.front());
  for (const DaemonKind kind :
       {DaemonKind::Negotiator, DaemonKind::Schedd, DaemonKind::Startd, DaemonKind::Defrag}) {
    const auto isForIt = [&](const std::string& name) { return setsKnobFor(host, name, kind); };
    if (!host.runs(kind) && std::ranges::any_of(names, isForIt)) daemons.push_back(&host.viewAs(kind));
  }
  return daemons;
}

AttributeLists::AttributeLists(const pool::Host& host) {
  for (const pool::Daemon* daemon : possibleDaemons(host)) read(*daemon);
  for (std::size_t i = 0; i < entries_.size(); ++i) byName_.emplace(entries_[i].name, i);
}

void AttributeLists::read(const pool::Daemon& daemon) {
  std::vector<std::string> names = assignedKnobs(daemon);
  std::multimap<std::string_view, std::string_view, LessIgnoreCase> slotForms;
  if (daemon.kind() == DaemonKind::Startd) {
    names.emplace_back("SYSTEM_STARTD_ATTRS");
    for (const std::string& name : names) {
      if (withoutSlotPrefix(name) != name) slotForms.emplace(withoutSlotPrefix(name), name);
    }
  }
  for (const std::string& listName : names) {
    const std::string_view owner = ownerOfList(listName);
    const bool isForJobs = daemon.kind() == DaemonKind::Schedd && equalsIgnoreCase(owner, "SUBMIT");
    if (!isForJobs && !equalsIgnoreCase(owner, daemon.subsystem())) continue;
    std::optional<facts::Carrier> ad;
    if (daemon.kind() == DaemonKind::Startd) ad = facts::Carrier::Slot;
    if (daemon.kind() == DaemonKind::Schedd) ad = isForJobs ? facts::Carrier::Job : facts::Carrier::Schedd;

    const pool::Knob& list = daemon.knob(listName);
    areKnown_ = areKnown_ && list.isKnown();
    for (const config::TracedText& item : list.items()) {
      if (item.hasHole()) continue;
      // SUBMIT_ATTRS also takes +Name and MY.Name.
      std::string_view name = withoutPrefix(item.str());
      if (name.starts_with('+')) name.remove_prefix(1);
      ListedAttribute entry = {std::string(name), &daemon, &list,
                               writtenSpan(item), ad,      {&daemon.knob(name)}};
      for (auto [form, end] = slotForms.equal_range(name); form != end; ++form) {
        entry.values.push_back(&daemon.knob(form->second));
      }
      std::erase_if(entry.values, [](const pool::Knob* value) { return !value->isSet(); });
      entries_.push_back(std::move(entry));
    }
  }
}

const ListedAttribute* AttributeLists::find(std::string_view name, facts::Carrier ad) const {
  for (auto [entry, end] = byName_.equal_range(name); entry != end; ++entry) {
    if (entries_[entry->second].ad == ad) return &entries_[entry->second];
  }
  return nullptr;
}

const pool::Knob* AttributeLists::soleValueOf(std::string_view name, facts::Carrier ad) const {
  const ListedAttribute* const listed = find(name, ad);
  return listed != nullptr && listed->values.size() == 1 ? listed->values.front() : nullptr;
}

}  // namespace condor_policy::rules
