#include "rules/syntax/overwrites.h"

#include <span>

#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

// An assignment that starts afresh, and those after it that extend it.
using Chain = std::span<const config::Statement* const>;

bool isAdditiveList(std::string_view name) {
  return matchesAnyWildcard(withoutPrefix(name),
                            {"DAEMON_LIST", "*_ATTRS", "*_EXPRS", "*_NAMES", "*_JOBLIST"});
}

// It stands in the root file, and the later line does not.
bool isStock(const config::Statement& earlier, const config::Statement& later, const pool::Host& host) {
  return earlier.span && earlier.span.file->name() == host.layout().rootFile &&
         later.span.file != earlier.span.file;
}

std::optional<Overwrite> findLostItems(Chain chain, const config::Statement& later, const pool::Host& host,
                                       const config::Config& config) {
  const config::Expansion last = config.expand(later.name);
  if (!last.known() || last.grounds.has(config::PremiseKind::UnreadFile)) return std::nullopt;
  const std::vector<std::string_view> kept = splitAny(last.text.str());
  NameSet seen(kept.begin(), kept.end());
  // What this line keeps is lost, if at all, by a later one.
  const config::Expansion own = config.expand(later);
  if (!own.known()) return std::nullopt;
  for (const std::string_view item : splitAny(own.text.str())) seen.emplace(item);
  const bool listsDaemons = endsWithIgnoreCase(later.name, "DAEMON_LIST");
  // The master adds these by itself.
  if (listsDaemons) seen.insert({"MASTER", "SHARED_PORT"});
  Overwrite overwrite{.later = &later};
  for (const config::TracedText& item : config.expand(*chain.back()).text.split()) {
    const config::Statement* const source = item.segmentAt(0)->statement;
    if (item.hasHole() || source == nullptr || !seen.insert(item.str()).second) continue;
    // A root file's daemons are a starting point that each host is expected to replace.
    if ((listsDaemons && isStock(*source, later, host)) || &source->written() == &later.written()) continue;
    if (overwrite.earlier == nullptr) overwrite.earlier = source;
    overwrite.lostItems.push_back(item.str());
  }
  return overwrite.earlier != nullptr ? std::optional(overwrite) : std::nullopt;
}

// Made by PREEMPT_IF or WANT_HOLD_IF, which every HOLD_IF and PREEMPT_IF template comes down to.
bool addsTrigger(const config::Statement& statement) {
  return endsWithIgnoreCase(statement.templateName, "_IF");
}

bool losesTrigger(const config::Statement& added, const config::Config& config) {
  const config::Expansion last = config.expand(added.name);
  // All that the templates do to these two is to switch them off.
  if ((equalsIgnoreCase(added.name, "WANT_SUSPEND") &&
       lint::isSameValue(last.text.str(), "False", config.version())) ||
      (equalsIgnoreCase(added.name, "MaxJobRetirementTime") && trim(last.text.str()) == "0")) {
    return false;
  }
  const config::Expansion before = config.expand(added);
  return last.known() && std::ranges::any_of(before.references, [&](const auto& trigger) {
           return trigger.statement == &added && trigger.kind == config::ReferenceKind::Macro &&
                  last.text.str().find(trim(trigger.range.of(before.text.str()))) == std::string::npos;
         });
}

std::optional<Overwrite> findLostPolicy(Chain chain, const config::Statement& later, const pool::Host& host,
                                        const config::Config& config) {
  for (auto earlier = chain.rbegin(); earlier != chain.rend(); ++earlier) {
    const config::Statement& lost = **earlier;
    if (&lost.written() == &later.written() || lost.taken != config::Taken::Yes) continue;
    // A site may well word the reason for a hold in its own way.
    if (addsTrigger(lost) && !matchesAnyWildcard(lost.name, {"*_REASON", "*_SUBCODE"}) &&
        losesTrigger(lost, config))
      return Overwrite{&lost, &later};
    if (!isByAdministrator(&lost) || later.provider != config::Provider::Template ||
        isStock(lost, later, host))
      continue;
    const config::Expansion before = config.expand(lost);
    if (before.known() &&
        !lint::isSameValue(before.text.str(), config.expand(later).text.str(), config.version()))
      return Overwrite{&lost, &later};
  }
  return std::nullopt;
}

void findOverwritesOf(const std::string& name, const pool::Host& host, const config::Config& config,
                      std::vector<Overwrite>& found) {
  const std::vector<const config::Statement*> history = config.assignmentsTo(name);
  if (history.size() < 2) return;
  const std::optional<facts::KnobFacts> knob = facts::findKnob(name, config.version());
  const bool isList = isAdditiveList(name) && !(knob && knob->type == facts::KnobType::Boolean);
  if (!isList && !(knob && knob->type == facts::KnobType::Expression)) return;
  const auto startsAfresh = [](const config::Statement* one) { return one->selfReferences.empty(); };
  for (auto begin = history.begin(); begin != history.end();) {
    const auto reset = std::find_if(begin + 1, history.end(), startsAfresh);
    if (reset == history.end()) return;
    const config::Statement& later = **reset;
    const Chain chain(begin, reset);
    begin = reset;
    if (later.taken != config::Taken::Yes || later.provider == config::Provider::Override || !later.span)
      continue;
    // A policy that the administrator sets again further down was not lost to the template.
    const bool isSetAgain =
        later.provider == config::Provider::Template && std::any_of(reset + 1, history.end(), startsAfresh);
    if (!isList && isSetAgain) continue;
    if (auto overwrite = (isList ? findLostItems : findLostPolicy)(chain, later, host, config))
      found.push_back(*std::move(overwrite));
  }
}

}  // namespace

Overwrites::Overwrites(const pool::Host& host) {
  for (const config::Config* config : readingsOf(host)) {
    for (const std::string& name : config->assignedNames()) findOverwritesOf(name, host, *config, all);
  }
}

}  // namespace condor_policy::rules
