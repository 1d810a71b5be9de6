#include "rules/knobs/name_use.h"

#include "rules/knobs/written.h"

namespace condor_policy::rules {
namespace {

bool isOwnName(std::string_view name, const config::Statement& statement) {
  return equalsIgnoreCase(name, statement.name) || equalsIgnoreCase(name, withoutPrefix(statement.name));
}

}  // namespace

bool publishesMacros(std::string_view knob, CondorVersion version) {
  if (!endsWithIgnoreCase(knob, "_ATTRS") && !endsWithIgnoreCase(knob, "_EXPRS")) return false;
  std::string_view owner = withoutPrefix(knob);
  owner = owner.substr(0, owner.rfind('_'));
  if (startsWithIgnoreCase(owner, "SYSTEM_")) owner.remove_prefix(owner.find('_') + 1);
  return facts::findSubsystem(owner, version) ||
         (startsWithIgnoreCase(owner, "SLOT") && endsWithIgnoreCase(owner, "_STARTD"));
}

NameUse::NameUse(const pool::Pool& pool) {
  for (const pool::Host* host : pool.hosts()) {
    for (const config::Config* config : readingsOf(*host)) {
      addMentions(*config);
      for (const config::Statement& statement : config->statements()) {
        if (statement.kind == config::StatementKind::Assignment) addAssignment(statement, *config);
      }
      for (const std::string& name : config->assignedNames()) {
        const bool listsDaemons = equalsIgnoreCase(withoutPrefix(name), "DAEMON_LIST");
        if (!listsDaemons && !publishesMacros(name, config->version())) continue;
        for (const config::TracedText& item : config->expand(name).text.split())
          (listsDaemons ? daemons_ : published_)
              .insert(item.str().substr(item.str().starts_with('+') ? 1 : 0));
      }
    }
  }
  site_ = {{daemons_.begin(), daemons_.end()}, {published_.begin(), published_.end()}};
}

void NameUse::addMentions(const config::Config& config) {
  for (const config::Mention& mention : config.mentions()) {
    if (!isOwnName(mention.name, *mention.statement)) expanded_.insert(mention.name);
    if (mention.kind == config::MentionKind::IfDefined) tested_.insert(mention.name);
  }
}

// Assignments that are overwritten, or in a branch not taken, count too: they show what a name is for.
void NameUse::addAssignment(const config::Statement& statement, const config::Config& config) {
  if (!isByAdministrator(&statement)) return;
  const bool listsDaemons = equalsIgnoreCase(withoutPrefix(statement.name), "DAEMON_LIST");
  for (const std::string_view word : wordsIn(statement.value.str())) {
    if (isOwnName(word, statement)) continue;
    words_.emplace(word);
    if (listsDaemons) daemons_.emplace(word);
  }
  if (!endsWithIgnoreCase(statement.name, "_ARGS")) return;
  const config::Expansion expansion = config.expand(statement);
  const std::vector<std::string_view> arguments = splitAny(expansion.text.str(), " \t\"");
  for (std::size_t i = 0; i + 1 < arguments.size(); ++i) {
    if (arguments[i].starts_with("-local")) daemons_.emplace(arguments[i + 1]);
  }
}

std::optional<facts::KnobFacts> NameUse::findKnob(std::string_view name, CondorVersion version) const {
  // An attribute can only end a knob's name, as in SLOT1_Rack.
  facts::SiteNames bearing{site_.daemons, {}};
  for (std::size_t at = name.find('_'); at != std::string_view::npos; at = name.find('_', at + 1)) {
    if (const auto found = published_.find(name.substr(at + 1)); found != published_.end())
      bearing.attributes.push_back(*found);
  }
  return facts::findKnob(name, version, bearing);
}

bool NameUse::isExpanded(std::string_view name) const {
  return expanded_.contains(name) || expanded_.contains(withoutPrefix(name));
}

bool NameUse::isReferredTo(std::string_view name) const {
  const std::string_view bare = withoutPrefix(name);
  return isExpanded(name) || words_.contains(bare) || published_.contains(bare) || daemons_.contains(bare);
}

}  // namespace condor_policy::rules
