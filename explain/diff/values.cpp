#include "explain/diff/values.h"

#include <algorithm>
#include <set>

#include "engine/facts/defaults.h"
#include "engine/facts/knobs.h"
#include "engine/facts/policy.h"

#include "engine/source/collections.h"
#include "explain/diff/open_text.h"
#include "explain/diff/possible_changes.h"

namespace condor_policy::diff {
namespace {

using pool::Daemon;
using pool::Knob;

// Whether the startd puts the knob's value in its slots' ads, through STARTD_ATTRS.
bool isSiteAttribute(const Daemon& daemon, std::string_view knob) {
  return daemon.kind() == pool::DaemonKind::Startd &&
         (daemon.knob("STARTD_ATTRS").lists(knob) || daemon.knob("STARTD_EXPRS").lists(knob));
}

// A shadow or a starter reads the files as the daemon that starts it does, unless a name has its prefix.
std::vector<std::string_view> jobDaemonsWithOwnNames(const HostPair& pair) {
  std::vector<std::string_view> subsystems;
  for (const auto& [subsystem, parent] :
       {std::pair("SHADOW", pool::DaemonKind::Schedd), {"STARTER", pool::DaemonKind::Startd}}) {
    const auto isOwn = [prefix = cat(subsystem, '.')](const std::string& name) {
      return startsWithIgnoreCase(name, prefix);
    };
    if (hasItem(pair.after->daemons(), parent, &Daemon::kind) &&
        (std::ranges::any_of(pair.before->config().assignedNames(), isOwn) ||
         std::ranges::any_of(pair.after->config().assignedNames(), isOwn)))
      subsystems.emplace_back(subsystem);
  }
  return subsystems;
}

// The daemons that run afterwards. One that is new is compared with how it would have read the old files.
std::vector<Views> viewsOf(const HostPair& pair) {
  std::vector<Views> views;
  for (const Daemon* after : pair.after->daemons()) {
    const auto* same = firstThat(pair.before->daemons(), [after](const Daemon* before) {
      return before->subsystem() == after->subsystem() && before->localName() == after->localName();
    });
    views.push_back({same != nullptr ? *same : &pair.before->viewAs(after->subsystem()), after});
  }
  for (const std::string_view subsystem : jobDaemonsWithOwnNames(pair))
    views.push_back({&pair.before->viewAs(subsystem), &pair.after->viewAs(subsystem)});
  return views;
}

// "RANK" for "STARTD.RANK" if that daemon runs here, since its view is among those compared.
std::string withoutOwnPrefix(const std::vector<Views>& views, const std::string& name) {
  for (const Views& one : views) {
    for (const std::string& prefix : {one.after->subsystem(), one.after->localName()}) {
      if (!prefix.empty() && startsWithIgnoreCase(name, prefix + ".")) return name.substr(prefix.size() + 1);
    }
  }
  return name;
}

// What the files assign, in their order, and then the defaults that can differ.
std::vector<std::string> namesToCompare(const HostPair& pair, const std::vector<Views>& views) {
  std::vector<std::string> names;
  NameSet seen;
  const auto add = [&](const std::string& name) {
    if (seen.insert(name).second) names.push_back(name);
  };
  for (const pool::Host* host : {pair.after, pair.before}) {
    for (const std::string& name : host->config().assignedNames()) add(withoutOwnPrefix(views, name));
  }
  const bool isUpgrade = pair.before->version() != pair.after->version();
  for (const pool::Host* host : {pair.after, pair.before}) {
    for (const facts::Default& entry : facts::allDefaults(host->version())) {
      if (isUpgrade || entry.value.find('$') != std::string_view::npos) add(std::string(entry.name));
    }
  }
  return names;
}

bool isReadBy(const Daemon& daemon, std::string_view name) {
  const std::optional<facts::KnobFacts> known = facts::findKnob(name, daemon.version());
  if (!known || !known->isRead()) return false;
  // These run for the length of one job, and so are in no DAEMON_LIST.
  return known->mayBeReadBy(daemon.subsystem()) ||
         (daemon.kind() == pool::DaemonKind::Startd && known->mayBeReadBy("STARTER")) ||
         (daemon.kind() == pool::DaemonKind::Schedd && known->mayBeReadBy("SHADOW"));
}

KnobValue valueOf(const Daemon& daemon, const Knob& knob) {
  KnobValue value{std::nullopt, knob.origin(), knob.valueSpan(), knob.isDefault()};
  if (knob.isSet()) {
    // Under an unknown condition the whole value is a hole, but what the line would give is not.
    const bool isConditional = knob.expansion().setting.conditional;
    value.text = openText(isConditional ? daemon.config().expand(*knob.statement()) : knob.expansion());
  } else if (knob.expansion().setting.defined() && facts::isListedIn("SLOT_TYPE_*_START", knob.name())) {
    // Unlike one that is not set, it closes the slots of that type.
    value.text = "";
  } else if (const auto known = facts::findKnob(knob.name(), daemon.version());
             known && !known->fallback.empty()) {
    value.text = known->fallback;
    value.origin = "built in";
  }
  return value;
}

// Its text is that of one machine, or of one draw.
bool isOpen(const Knob& knob) {
  return knob.expansion().restsOnHardware() || knob.grounds().has(config::PremiseKind::RandomChoice);
}

// TRUE and true, 1200 and 20 * 60, "a, b" and "a b".
bool onlyLooksDifferent(const Knob& before, const Knob& after, CondorVersion version) {
  const std::optional<facts::KnobFacts> known = facts::findKnob(after.name(), version);
  if (!known || !before.isKnown() || !after.isKnown()) return false;
  if (isOpen(before) || isOpen(after)) return false;
  switch (known->type) {
    case facts::KnobType::Boolean: return before.boolean().has_value() && before.boolean() == after.boolean();
    case facts::KnobType::Integer:
    case facts::KnobType::Real: return before.number().has_value() && before.number() == after.number();
    case facts::KnobType::List: return before.list() == after.list();
    default: return false;
  }
}

std::string changedMacroIn(const Views& views, const std::string& name) {
  const auto rawText = [&name](const Daemon* daemon) { return daemon->config().raw(name).text.str(); };
  if (rawText(views.before) != rawText(views.after)) return "";
  // The innermost comes last.
  const std::vector<config::Reference>& references = views.after->knob(name).expansion().references;
  const auto changed =
      std::find_if(references.rbegin(), references.rend(), [&](const config::Reference& one) {
        return one.kind == config::ReferenceKind::Macro && views.before->config().raw(one.name).text.str() !=
                                                               views.after->config().raw(one.name).text.str();
      });
  return changed == references.rend() ? "" : changed->name;
}

std::string changedAttributeIn(const Views& views, const std::string& knob) {
  for (const Daemon* side : {views.after, views.before}) {
    for (const std::string& name : prove::siteAttributesBehind(knob, *side)) {
      if (views.before->knob(name).text() != views.after->knob(name).text() ||
          isSiteAttribute(*views.before, name) != isSiteAttribute(*views.after, name))
        return name;
    }
  }
  return "";
}

// A change as one daemon sees it, before any question to the solver.
struct SeenChange {
  ValueChange change;
  // For a policy expression: the daemon that evaluates it.
  std::optional<Views> evaluator = {};

  std::string key() const {
    std::string text = cat(toLower(change.knob), '\0', join(change.daemons, ","), '\0');
    for (const KnobValue* value : {&change.before, &change.after})
      text += cat(value->text.value_or(""), '\0', value->isBuiltIn ? 'b' : 'w');
    if (!evaluator) return text;
    return cat(text, prove::policyFingerprint(change.knob, *evaluator->before), '\0',
               prove::policyFingerprint(change.knob, *evaluator->after));
  }
};

std::optional<SeenChange> findChange(const Views& views, const std::string& name) {
  const Knob& before = views.before->knob(name);
  const Knob& after = views.after->knob(name);
  const bool isDefault = before.isDefault() && after.isDefault();
  // Defaults of two releases can be compared only if both read the knob and say what they use.
  if (isDefault && before.text() == after.text()) return std::nullopt;
  if (isDefault && (!isReadBy(*views.before, name) || !isReadBy(*views.after, name))) return std::nullopt;

  // A macro that only an unread file may define is no change of the default that uses it.
  const auto lacksFile = [](const Knob& knob) {
    return knob.expansion().text.firstHole() == config::Hole::UnreadFile;
  };
  if (isDefault && lacksFile(before) != lacksFile(after) &&
      views.before->version() == views.after->version() && changedMacroIn(views, name).empty())
    return std::nullopt;

  SeenChange seen{
      {.knob = name, .before = valueOf(*views.before, before), .after = valueOf(*views.after, after)}};
  ValueChange& change = seen.change;
  if (isDefault && (!change.before.text || !change.after.text)) return std::nullopt;
  // What a function makes of a size is not in the text that is shown.
  const bool isSameText =
      change.before.text == change.after.text && (!isOpen(after) || before.text() == after.text());
  if (isPolicy(*views.after, name)) {
    seen.evaluator = views;
    if (isSameText) change.through = changedAttributeIn(views, name);
  } else if (onlyLooksDifferent(before, after, views.after->version())) {
    change.behaviour = prove::Equivalence::same();
  }
  if (isSameText && change.through.empty()) return std::nullopt;
  if (!isSameText) change.through = changedMacroIn(views, name);
  if (!seen.evaluator && (before.expansion().setting.conditional || after.expansion().setting.conditional))
    change.doubt = kUnderUnknownCondition;
  change.before.variables = variablesThatDiffer(before.expansion().text, after.expansion().text);
  change.after.variables = variablesThatDiffer(after.expansion().text, before.expansion().text);
  change.needsRestart = facts::needsRestart(name) && !isDefault && !(change.behaviour && !seen.evaluator);
  change.isInSlotAds =
      views.after->kind() == pool::DaemonKind::Startd &&
      (seen.evaluator || isSiteAttribute(*views.after, name) || isSiteAttribute(*views.before, name));
  return seen;
}

}  // namespace

bool isPolicy(const Daemon& daemon, std::string_view knob) {
  const std::optional<facts::PolicyName> name = facts::findPolicyExpression(knob);
  if (!name || !name->expression->isReadBy(daemon.subsystem())) return false;
  // The startd finds a _VM form only if a list puts it in the slot's ad.
  const std::optional<facts::KnobFacts> known = facts::findKnob(knob, daemon.version());
  return (known && known->isRead()) || isSiteAttribute(daemon, knob);
}

ValueComparison::ValueComparison(const pool::Pool& before, const pool::Pool& after) {
  for (const auto& [pool, lines] : {std::pair(&before, &linesBefore_), {&after, &linesAfter_}}) {
    for (const pool::Host* host : pool->hosts()) lines->merge(linesOfHost(*host));
  }
}

std::set<std::string_view> linesOfHost(const pool::Host& host) {
  std::set<std::string_view> lines;
  for (const config::Statement& statement : host.config().statements()) lines.insert(statement.span.text());
  return lines;
}

void ValueComparison::add(const HostPair& pair) {
  if (!pair.hasBoth()) return addLoneHost(pair);
  NameSet changed;
  const std::vector<Views> views = viewsOf(pair);
  for (const std::string& name : namesToCompare(pair, views)) {
    if (addKnob(pair, views, name)) changed.insert(name);
  }
  for (ValueChange& change : findPossibleChanges(*pair.before, *pair.after)) {
    if (!changed.contains(withoutOwnPrefix(views, change.knob))) keep(std::move(change), pair);
  }
}

// What the files of a host that comes or goes set, unless the other pool has the very same line.
void ValueComparison::addLoneHost(const HostPair& pair) {
  const bool isAdded = pair.after != nullptr;
  const pool::Host& host = isAdded ? *pair.after : *pair.before;
  const std::set<std::string_view>& others = isAdded ? linesBefore_ : linesAfter_;
  std::set<std::string_view, LessIgnoreCase> seen;
  for (const config::Statement& statement : host.config().statements()) {
    if (!statement.assigns() || statement.provider != config::Provider::File ||
        others.contains(statement.span.text()) || !seen.insert(statement.name).second)
      continue;
    ValueChange change{.knob = statement.name};
    (isAdded ? change.after : change.before) = valueOf(*host.daemons().front(), host.knob(statement.name));
    change.isOfLoneHost = true;
    if (change.before.text || change.after.text) keep(std::move(change), pair);
  }
}

void ValueComparison::keep(ValueChange change, const HostPair& pair) {
  const auto [entry, isNew] = indexes_.try_emplace(
      cat(SeenChange{change}.key(), change.doubt, change.isOfLoneHost ? "lone" : ""), changes_.size());
  if (isNew) changes_.push_back(std::move(change));
  changes_[entry->second].hosts.push_back(pair.name());
}

bool ValueComparison::addKnob(const HostPair& pair, std::vector<Views> views, const std::string& knob) {
  // What a daemon makes of a knob that it never reads is of no interest while another reads it.
  const auto ignoresIt = [&knob](const Views& one) {
    return !isReadBy(*one.after, knob) && !isSiteAttribute(*one.after, knob);
  };
  std::vector<SeenChange> distinct;
  for (const Views& one : views) {
    std::optional<SeenChange> seen = findChange(one, knob);
    if (!seen || (ignoresIt(one) && !std::ranges::all_of(views, ignoresIt))) continue;
    const auto same = std::ranges::find_if(distinct, [&seen](const SeenChange& other) {
      return other.change.before.text == seen->change.before.text &&
             other.change.after.text == seen->change.after.text;
    });
    SeenChange& kept = same == distinct.end() ? distinct.emplace_back(*seen) : *same;
    kept.change.daemons.push_back(one.after->localName().empty() ? one.after->subsystem()
                                                                 : one.after->localName());
    kept.change.isInSlotAds |= seen->change.isInSlotAds;
    if (!kept.evaluator) kept.evaluator = seen->evaluator;
  }
  if (distinct.empty()) return false;
  if (!std::ranges::all_of(views, ignoresIt)) std::erase_if(views, ignoresIt);

  for (SeenChange& seen : distinct) {
    ValueChange& change = seen.change;
    if (change.daemons.size() == views.size()) change.daemons.clear();
    const auto [entry, isNew] = indexes_.try_emplace(seen.key(), changes_.size());
    if (isNew) {
      if (seen.evaluator)
        change.behaviour = prove::comparePolicy(knob, *seen.evaluator->before, *seen.evaluator->after);
      changes_.push_back(std::move(change));
    }
    changes_[entry->second].hosts.push_back(pair.name());
  }
  return true;
}

std::vector<ValueChange> ValueComparison::take() && {
  // That HTCondor spells a default in another way is no news.
  std::erase_if(changes_, [](const ValueChange& change) {
    return change.before.isBuiltIn && change.after.isBuiltIn && change.behavesTheSame();
  });
  return std::move(changes_);
}

}  // namespace condor_policy::diff
