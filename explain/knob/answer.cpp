#include "explain/knob/answer.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "engine/facts/knobs.h"
#include "engine/source/text.h"
#include "explain/knob/remarks.h"

namespace condor_policy::explain {
namespace {

std::vector<UsedMacro> macrosUsedIn(const config::Expansion& value, const config::Config& config) {
  using Kind = config::ReferenceKind;
  std::vector<UsedMacro> macros;
  std::set<std::string_view, LessIgnoreCase> seen;
  for (const config::Reference& reference : value.references) {
    const bool namesAKnob = reference.kind == Kind::Macro || reference.kind == Kind::Argument;
    if (namesAKnob && !reference.nameUnknown && seen.insert(reference.name).second)
      macros.push_back({reference.setting, config.raw(reference.name).text.display()});
  }
  return macros;
}

KnobReading readKnobAs(const KnobViewer& viewer, std::string_view name) {
  const config::Config& config = viewer.config;
  KnobReading reading{.viewers = {viewer},
                      .value = config.expand(name),
                      .raw = config.raw(name).text.display(),
                      .history = historyOfKnob(config, name)};
  reading.macros = macrosUsedIn(reading.value, config);
  reading.notes = remarksOnValue(reading.value);
  reading.errors = failuresOfValue(reading.value);
  return reading;
}

// Equal for two readings that would be reported in the same words.
std::string fingerprintOf(const KnobReading& reading) {
  const auto placeOf = [](const config::Statement* statement) {
    return statement != nullptr ? statement->span.place() : "";
  };
  std::string key = cat(reading.viewers.front().reads ? 'r' : '-', reading.value.text.display(), '\0');
  for (const KnobAssignment& each : reading.history)
    key += cat(placeOf(each.statement), '\0', static_cast<int>(each.effect), each.text, '\0');
  for (const UsedMacro& macro : reading.macros)
    key += cat(placeOf(macro.setting.statement), macro.text, '\0');
  for (const Note& note : reading.notes) key += cat(note.span.place(), note.message);
  return key;
}

std::optional<std::string> suggestKnob(std::string_view name, const std::vector<KnobViewer>& viewers) {
  const CondorVersion version = viewers.front().config.version();
  if (const auto known = facts::findKnob(name, version); known && !known->loose) return std::nullopt;
  NameSet candidates;
  for (const KnobViewer& viewer : viewers) {
    for (std::string& assigned : viewer.config.assignedNames()) candidates.insert(std::move(assigned));
  }
  std::optional<std::string> own = closestName(name, {candidates.begin(), candidates.end()});
  const std::optional<facts::Suggestion> builtIn = facts::nearestKnob(name, version);
  if (!builtIn) return own;
  return own && editDistance(name, *own, builtIn->distance) < builtIn->distance ? *own : builtIn->name;
}

// The starter and the shadow are started by another daemon, and are in no DAEMON_LIST.
bool hostRunsSubsystem(const pool::Host& host, std::string_view subsystem) {
  if (subsystem == "STARTER") return host.runs(pool::DaemonKind::Startd);
  if (subsystem == "SHADOW" || subsystem == "GRIDMANAGER") return host.runs(pool::DaemonKind::Schedd);
  const std::optional<facts::Subsystem> known = facts::findSubsystem(subsystem, host.version());
  return !known || !known->isDaemon;
}

}  // namespace

std::optional<std::string> KnobReading::text() const {
  return value.text.empty() ? std::nullopt : std::optional(value.text.display());
}

bool KnobAnswer::failed() const {
  return std::ranges::any_of(readings, [](const KnobReading& reading) { return !reading.errors.empty(); });
}

std::vector<KnobViewer> viewersOfKnob(const pool::Pool& pool, std::string_view name) {
  std::vector<KnobViewer> viewers;
  for (const pool::Host* host : pool.hosts()) {
    const facts::KnobFacts knob = facts::findKnob(name, host->version()).value_or(facts::KnobFacts());
    const std::size_t before = viewers.size();
    for (const pool::Daemon* daemon : host->daemons()) {
      if (knob.mayBeReadBy(daemon->subsystem())) viewers.push_back({host->name(), daemon->config()});
    }
    if (viewers.size() > before) continue;
    const auto runs = [host](std::string_view reader) { return hostRunsSubsystem(*host, reader); };
    const auto reader = std::ranges::find_if(knob.readers, runs);
    const bool found = reader != knob.readers.end();
    viewers.push_back({host->name(), host->viewAs(found ? *reader : knob.readers.front()).config(),
                       found || !host->statesItsDaemons()});
  }
  return viewers;
}

KnobAnswer answerKnob(std::string_view name, const std::vector<KnobViewer>& viewers) {
  KnobAnswer answer{.name = std::string(name)};
  std::map<std::string, std::size_t> places;
  for (const KnobViewer& viewer : viewers) {
    KnobReading reading = readKnobAs(viewer, name);
    const auto [place, isNew] = places.try_emplace(fingerprintOf(reading), answer.readings.size());
    if (isNew) {
      answer.readings.push_back(std::move(reading));
    } else {
      answer.readings[place->second].viewers.push_back(viewer);
    }
  }
  std::stable_partition(answer.readings.begin(), answer.readings.end(),
                        [](const KnobReading& reading) { return reading.viewers.front().reads; });
  const auto isMentioned = [](const KnobReading& reading) {
    return reading.value.setting.defined() || !reading.history.empty();
  };
  if (std::ranges::none_of(answer.readings, isMentioned)) answer.suggestion = suggestKnob(name, viewers);
  return answer;
}

}  // namespace condor_policy::explain
