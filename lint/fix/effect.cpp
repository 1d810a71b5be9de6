#include "lint/fix/effect.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "engine/classad/walk.h"
#include "lint/fix/access.h"
#include "lint/knob_values.h"

namespace condor_policy::lint {
namespace {

bool hasRefusals(const pool::Host& host) {
  return std::ranges::any_of(host.daemons(),
                             [](const pool::Daemon* daemon) { return !daemon->config().errors().empty(); });
}

// The names that a branch assigns, if a condition of the host may go another way on another machine.
NameSet namesThatMayVary(const config::Config& config) {
  using Kind = config::StatementKind;
  NameSet names;
  bool mayVary = false;
  for (const config::Statement& statement : config.statements()) {
    if (statement.kind == Kind::If || statement.kind == Kind::Elif) {
      const config::Expansion condition = config.expandText(statement.value);
      // A file that asks for the release is meant for several.
      mayVary = mayVary || !condition.grounds.areFirm() ||
                (statement.provider == config::Provider::File &&
                 containsIgnoreCase(condition.text.str(), "version"));
    }
    bool isInVaryingBranch = false;
    // A template's branch has no `if` line, and other variables may take it.
    for (const config::Branch* branch = statement.branch; branch != nullptr; branch = branch->parent)
      isInVaryingBranch = isInVaryingBranch || mayVary || branch->opener == nullptr;
    if (isInVaryingBranch && statement.kind == Kind::Assignment) names.emplace(withoutPrefix(statement.name));
  }
  return names;
}

std::string withoutQuotes(std::string text) {
  std::erase_if(text, [](char c) { return c == '"' || c == '\''; });
  return text;
}

bool hasSameMeaning(const pool::Knob& one, const pool::Knob& other, facts::KnobType type) {
  switch (type) {
    case facts::KnobType::Boolean: return one.boolean().has_value() && one.boolean() == other.boolean();
    case facts::KnobType::Integer:
    case facts::KnobType::Real: return one.number().has_value() && one.number() == other.number();
    case facts::KnobType::List: return one.list() == other.list();
    case facts::KnobType::Expression:
      return one.isSet() && other.isSet() && one.parseError() == nullptr && other.parseError() == nullptr &&
             classad::sameExpression(one.expr(), other.expr());
    default: return one.text() == other.text();
  }
}

// One daemon's reading of the files, before and after.
class ReadingComparison {
 public:
  ReadingComparison(const pool::Pool& pool, const pool::Daemon& before, const pool::Daemon& after)
      : pool_(pool), before_(before), after_(after) {}

  FixEffect effectOn(const std::string& name) const {
    const pool::Knob& was = before_.knob(name);
    const pool::Knob& is = after_.knob(name);
    if (was.text() == is.text() && howItIsSet(before_, name) == howItIsSet(after_, name)) return {};
    if (std::optional<std::string> how = howAccessWidens(before_, after_, name))
      return {EffectKind::WidensAccess, *std::move(how)};
    std::optional<facts::KnobFacts> known = facts::findKnob(name, after_.version());
    if (known && !known->isRead() && known->status != facts::KnobStatus::AddOn) known.reset();
    const bool isAttribute = isAdvertised(name);
    // A macro of the site's own counts through the knobs that use it.
    if (!known && !isAttribute && !pool_.isSiteKnob(name)) return {};

    const facts::KnobType type = known ? known->type : facts::KnobType::Unknown;
    const bool isParsed = type == facts::KnobType::Expression || isConstantType(type);
    const auto quotesIn = [](const pool::Knob& knob) { return std::ranges::count(knob.text(), '"'); };
    if (known && !known->loose && !isParsed && quotesIn(is) > quotesIn(was) &&
        withoutQuotes(is.text()) == withoutQuotes(was.text()))
      return {EffectKind::QuotesText, cat("HTCondor reads ", name, " as plain text")};
    if ((isParsed || isAttribute) && was.isSet() && was.parseError() == nullptr && is.parseError() != nullptr)
      return {EffectKind::Damages, cat(name, " would no longer parse")};
    if (known && stopsReader(was, *known) && !stopsReader(is, *known)) return {};
    return compareValues(knobInForce(before_, name), knobInForce(after_, name), type, name);
  }

 private:
  // The value alone would hide that a line now overrules the machine's size, or a file that was not read.
  static std::string howItIsSet(const pool::Daemon& daemon, const std::string& name) {
    const config::Expansion raw = daemon.config().raw(name);
    return cat(raw.text.str(), '\n', toLower(raw.setting.name), ' ',
               daemon.config().assignmentsTo(raw.setting.name).size());
  }

  // The schedd goes on without an expression that does not parse.
  static bool stopsReader(const pool::Knob& knob, const facts::KnobFacts& known) {
    if (known.lenient || !knob.isSet() || !knob.isKnown()) return false;
    if (known.type == facts::KnobType::Boolean) return !knob.boolean();
    if (isConstantType(known.type)) return !knob.number();
    return known.type == facts::KnobType::Expression && knob.parseError() != nullptr &&
           !known.mayBeReadBy("SCHEDD");
  }

  bool isAdvertised(const std::string& name) const {
    if (name.starts_with('+')) return true;
    // SLOT2_X is that slot's value of X.
    const std::string_view bare =
        std::string_view(name).substr(matchesWildcard(name, "SLOT*_*") ? name.rfind('_') + 1 : 0);
    return std::ranges::any_of(after_.config().assignedNames(), [&](const std::string& list) {
      return matchesAnyWildcard(list, {"*_ATTRS", "*_EXPRS"}) &&
             (after_.knob(list).lists(name) || after_.knob(list).lists(bare) ||
              after_.knob(list).lists("+" + name));
    });
  }

  FixEffect compareValues(const pool::Knob& was, const pool::Knob& is, facts::KnobType type,
                          const std::string& name) const {
    const std::string where = pool_.hosts().size() > 1 ? " on " + before_.host().name() : "";
    const auto mayChange = [&](const std::string& reason) {
      return FixEffect{EffectKind::ChangesBehaviour, cat("it may change ", name, where, ": ", reason)};
    };
    for (const pool::Knob* knob : {&was, &is}) {
      if (!knob->grounds().areFirm()) return mayChange(knob->grounds().premises().front().clause);
    }
    if (!hasSameMeaning(was, is, type))
      return {EffectKind::ChangesBehaviour, cat("it changes ", name, where)};
    const NameSet varying = namesThatMayVary(before_.config());
    bool mayVary = varying.contains(name);
    for (const pool::Knob* knob : {&was, &is}) {
      mayVary = mayVary || varying.contains(knob->name());
      for (const config::Reference& used : knob->expansion().references)
        mayVary = mayVary || varying.contains(used.name);
    }
    return mayVary ? mayChange("a condition may set it on another machine") : FixEffect();
  }

  const pool::Pool& pool_;
  const pool::Daemon& before_;
  const pool::Daemon& after_;
};

// The names that the two assign differently, and those whose values use one of them.
NameSet namesThatMayDiffer(const pool::Daemon& before, const pool::Daemon& after) {
  std::map<std::string, std::pair<std::string, std::string>, LessIgnoreCase> assignments;
  for (const pool::Daemon* side : {&before, &after}) {
    for (const config::Statement& statement : side->config().statements()) {
      if (!statement.assigns()) continue;
      auto& [was, is] = assignments[statement.name];
      (side == &before ? was : is) +=
          cat(statement.op, statement.value.str(), statement.taken == config::Taken::Yes ? '\n' : '?');
    }
  }
  NameSet names;
  NameSet stems;
  const auto stemOf = [](const std::string& name) { return name.substr(name.rfind('.') + 1); };
  for (const auto& [name, texts] : assignments) {
    if (texts.first == texts.second) continue;
    names.insert(name);
    stems.insert(stemOf(name));
  }
  for (const auto& [name, texts] : assignments) {
    if (stems.empty() || !hasText(texts.first, "$")) continue;
    if (std::ranges::any_of(before.knob(name).expansion().references,
                            [&](const config::Reference& one) { return stems.contains(stemOf(one.name)); }))
      names.insert(name);
  }
  return names;
}

// Nothing reads SCHEDD.SECOND.X, or a name under a misspelt subsystem.
bool isDeadPrefix(const std::string& prefix, const pool::Host& host) {
  return !facts::findSubsystem(prefix, host.version()) &&
         (hasText(prefix, ".") || !host.knob(prefix).isSet()) &&
         std::ranges::none_of(host.daemons(), [&prefix](const pool::Daemon* daemon) {
           return equalsIgnoreCase(daemon->localName(), prefix);
         });
}

const pool::Daemon& counterpartOf(const pool::Daemon& daemon, const pool::Host& host) {
  for (const pool::Daemon* other : host.daemons()) {
    if (other->subsystem() == daemon.subsystem() && other->localName() == daemon.localName()) return *other;
  }
  return host.viewAs(daemon.subsystem());
}

}  // namespace

std::vector<const pool::Daemon*> daemonsToCompare(const pool::Host& host, FixStandard standard) {
  const bool hasBranches = std::ranges::any_of(host.config().statements(), [](const config::Statement& one) {
    return one.kind == config::StatementKind::If && one.provider == config::Provider::File;
  });
  // With no `if`, all read the same lines, and those with a prefix are compared as their daemon sees them.
  return standard == FixStandard::NoHarm && !hasBranches ? std::vector{host.daemons().front()}
                                                         : host.daemons();
}

FixEffect effectOnHost(const pool::Pool& pool, const pool::Host& before, const pool::Host& after,
                       FixStandard standard) {
  const bool mayChange =
      standard == FixStandard::NoHarm || (standard == FixStandard::MendsRefusals && hasRefusals(before));
  FixEffect effect;
  for (const pool::Daemon* daemon : daemonsToCompare(after, standard)) {
    const pool::Daemon& earlier = counterpartOf(*daemon, before);
    if (daemon->config().errors().size() > earlier.config().errors().size())
      return {EffectKind::Damages, "HTCondor would then refuse the file"};
    for (const std::string& name : namesThatMayDiffer(earlier, *daemon)) {
      // The starter, the shadow and the tools are in no DAEMON_LIST, and only a prefix tells of them.
      const std::size_t dot = name.rfind('.');
      const std::string prefix = dot == std::string::npos ? "" : name.substr(0, dot);
      const bool isOwn = prefix.empty() || equalsIgnoreCase(prefix, daemon->localName());
      if (!isOwn && isDeadPrefix(prefix, after) && after.config().assignmentsTo(name).empty()) continue;
      const ReadingComparison comparison(pool, isOwn ? earlier : before.viewAs(prefix),
                                         isOwn ? *daemon : after.viewAs(prefix));
      FixEffect one = comparison.effectOn(name.substr(dot + 1));
      one.knob = name.substr(dot + 1);
      if (!mayChange || one.kind != EffectKind::ChangesBehaviour) effect.keepGraver(std::move(one));
    }
  }
  return effect;
}

}  // namespace condor_policy::lint
