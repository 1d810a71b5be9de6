#include "explain/diff/upgrade.h"

#include <algorithm>

#include "engine/config/grounds.h"
#include "engine/facts/knobs.h"
#include "engine/pool/host.h"
#include "engine/source/collections.h"
#include "explain/diff/upgrade_changes.h"

namespace condor_policy::diff {
namespace {

constexpr std::size_t kMostListed = 4;

void addNote(std::vector<UpgradeNote>& notes, const UpgradeNote& note, const pool::Host& host) {
  auto place = std::ranges::find_if(notes, [&note](const UpgradeNote& other) {
    return other.release > note.release || (other.text == note.text && other.isUndone == note.isUndone);
  });
  if (place == notes.end() || place->release > note.release) place = notes.insert(place, note);
  for (const std::string& knob : note.knobs) addOnce(place->knobs, knob);
  addOnce(place->hosts, host.name());
}

// The daemon of the host that acts on a knob, or null. The starter and the shadow are in no DAEMON_LIST.
const pool::Daemon* readerOn(const pool::Host& host, const facts::KnobFacts& knob) {
  for (const pool::Daemon* daemon : host.daemons()) {
    const pool::DaemonKind kind = daemon->kind();
    if (knob.mayBeReadBy(daemon->subsystem()) ||
        (kind == pool::DaemonKind::Startd && knob.mayBeReadBy("STARTER")) ||
        (kind == pool::DaemonKind::Schedd && (knob.mayBeReadBy("SHADOW") || knob.mayBeReadBy("SUBMIT"))))
      return daemon;
  }
  return nullptr;
}

// Where a file is kept and how much is logged change no job's fate, and neither does a switch that is off.
// Code that all daemons share has many buffer sizes and timers, so of its knobs only the switches count.
bool isFelt(const facts::KnobFacts& knob, std::string_view value) {
  if (knob.type == facts::KnobType::Path || matchesAnyWildcard(knob.name, {"*_LOG", "*_DEBUG", "*_FILE"}) ||
      value.starts_with('/'))
    return false;
  return knob.readers.empty() ? equalsIgnoreCase(value, "true")
                              : !value.empty() && !matchesAnyWildcard(value, {"false", "0", "-1"});
}

void addNewDefaults(std::vector<NewDefault>& defaults, const pool::Host& before, const pool::Host& after) {
  for (const facts::KnobFacts& knob : facts::allKnobs(after.version())) {
    const std::optional<facts::KnobFacts> old = facts::findKnob(knob.name, before.version());
    const pool::Daemon* const reader = knob.isPattern() ? nullptr : readerOn(after, knob);
    if (reader == nullptr || (old && old->isRead() && !old->loose)) continue;
    const pool::Knob& now = reader->knob(knob.name);
    const std::string value = now.isSet() ? now.text() : std::string(knob.fallback);
    if (!now.isDefault() || !now.isKnown() || !isFelt(knob, value)) continue;
    auto same = std::ranges::find_if(
        defaults, [&](const NewDefault& other) { return other.knob == knob.name && other.value == value; });
    if (same == defaults.end()) same = defaults.insert(same, {std::string(knob.name), value, {}});
    addOnce(same->hosts, after.name());
  }
}

}  // namespace

void Upgrade::add(const pool::Host& before, const pool::Host& after) {
  if (before.version() == after.version()) return;
  const bool goesBack = after.version() < before.version();
  const pool::Host& older = goesBack ? after : before;
  const pool::Host& newer = goesBack ? before : after;
  for (const ReleaseChange& change : releaseChanges()) {
    if (change.release <= older.version() || change.release > newer.version()) continue;
    if (change.daemon && !newer.runs(*change.daemon)) continue;
    if (const FeltKnobs knobs = change.bearsOn(older, newer))
      addNote(notes, {change.release, std::string(change.text), *knobs, {}, goesBack}, after);
  }
  if (newer.version().isNewerThanFacts()) {
    addNote(notes,
            {newer.version(),
             config::newerRelease(newer.version()).clause + ", so later changes are not shown.",
             {},
             {},
             goesBack},
            after);
  }
  if (!goesBack) addNewDefaults(newDefaults, before, after);
}

std::vector<std::string> describeNotes(const Upgrade& upgrade) {
  return mapEach(upgrade.notes, [](const UpgradeNote& note) {
    return cat(note.release.text(), note.isUndone ? ", undone" : "", ", on ",
               listInWords(note.hosts, "and", kMostListed), ": ", note.text,
               note.knobs.empty() ? "" : cat(" See ", listInWords(note.knobs), "."));
  });
}

std::vector<std::string> describeNewDefaults(const Upgrade& upgrade) {
  return mapEach(upgrade.newDefaults, [](const NewDefault& one) { return cat(one.knob, '=', one.value); });
}

Json toJson(const Upgrade& upgrade) {
  const auto noteJson = [](const UpgradeNote& note) {
    return Json::object({{"release", note.release.text()},
                         {"text", note.text},
                         {"knobs", Json::array(note.knobs)},
                         {"hosts", Json::array(note.hosts)},
                         {"undone", note.isUndone}});
  };
  const auto defaultJson = [](const NewDefault& one) {
    return Json::object({{"knob", one.knob}, {"value", one.value}, {"hosts", Json::array(one.hosts)}});
  };
  return Json::object({{"notes", Json::array(upgrade.notes, noteJson)},
                       {"new_defaults", Json::array(upgrade.newDefaults, defaultJson)}});
}

}  // namespace condor_policy::diff
