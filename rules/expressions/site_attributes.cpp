#include "rules/expressions/site_attributes.h"

#include "engine/classad/walk.h"
#include "rules/knobs/written.h"

namespace condor_policy::rules {

using facts::Carrier;

SiteAttributes::SiteAttributes(lint::RuleContext& context, const pool::Pool& pool) : pool_(pool) {
  for (const pool::Host* host : pool.hosts()) {
    const auto& lists = context.shared<AttributeLists>(*host);
    for (const ListedAttribute& listed : lists.entries()) {
      if (listed.ad) given_[*listed.ad].insert(listed.name);
      listed_.insert(listed.name);
    }
    for (const pool::Daemon* daemon : possibleDaemons(*host)) {
      if (daemon->kind() == pool::DaemonKind::Schedd) readJobRewrites(*daemon);
      if (daemon->kind() != pool::DaemonKind::Startd) continue;
      if (!lists.areKnown() || daemon->knob("STARTD_CRON_JOBLIST").isSet()) hostsWithOthers_.insert(host);
      for (const std::string& name : assignedKnobs(*daemon)) {
        if (startsWithIgnoreCase(name, "MACHINE_RESOURCE_"))
          addOnce(resources_, name.substr(name.rfind('_') + 1));
      }
    }
  }
}

// A transform is a program of its own, so any name in one is taken to be set by it.
void SiteAttributes::readJobRewrites(const pool::Daemon& daemon) {
  for (const std::string& knob : assignedKnobs(daemon)) {
    if (!startsWithIgnoreCase(knob, "JOB_TRANSFORM_") && !startsWithIgnoreCase(knob, "JOB_ROUTER_")) continue;
    for (std::string_view word : wordsIn(daemon.knob(knob).text())) {
      for (const std::string_view verb : {"eval_set_", "set_"}) {
        if (startsWithIgnoreCase(word, verb)) word.remove_prefix(verb.size());
      }
      given_[Carrier::Job].emplace(word);
    }
  }
}

const std::optional<facts::Attribute>& SiteAttributes::standard(std::string_view name,
                                                                CondorVersion version) const {
  const auto [entry, isNew] = standard_.try_emplace({toLower(name), version});
  if (isNew) entry->second = facts::findAttribute(name, version, resources_);
  return entry->second;
}

bool SiteAttributes::isStandardOn(Carrier ad, std::string_view name, CondorVersion version) const {
  const std::optional<facts::Attribute>& attribute = standard(name, version);
  return attribute && attribute->isOn(ad);
}

std::optional<std::string> SiteAttributes::nearestStandard(std::string_view name,
                                                           CondorVersion version) const {
  return isGiven(name) ? std::nullopt : nearestIfUnknown(name, version);
}

std::optional<std::string> SiteAttributes::nearestInCode(std::string_view name,
                                                         const pool::Daemon& daemon) const {
  const auto nearest = isListed(name) ? std::nullopt : nearestIfUnknown(name, daemon.version());
  return nearest && timesWritten(name, daemon.host()) <= 1 ? nearest : std::nullopt;
}

std::size_t SiteAttributes::timesWritten(std::string_view word, const pool::Host& host) const {
  const auto [counts, isNew] = words_.try_emplace(&host);
  std::set<std::pair<const SourceFile*, std::size_t>> seen;
  for (std::size_t at = 0; isNew && at < host.config().statements().size(); ++at) {
    const config::Statement& statement = host.config().statements()[at];
    if (statement.provider != config::Provider::File ||
        !seen.emplace(statement.span.file, statement.span.begin).second)
      continue;
    for (const std::string_view one : wordsIn(statement.value.str())) ++counts->second[std::string(one)];
  }
  const auto found = counts->second.find(word);
  return found != counts->second.end() ? found->second : 0;
}

bool SiteAttributes::isDeclared(std::string_view name, const ExpressionKnob& where) const {
  return isListed(name) || standard(name, where.daemon->version()) ||
         (where.ownAttributes != nullptr && where.ownAttributes->contains(name));
}

std::optional<std::string> SiteAttributes::nearestIfUnknown(std::string_view name,
                                                            CondorVersion version) const {
  // One that only other releases have is not a slip of the pen.
  if (standard(name, version) || standard(name, CondorVersion())) return std::nullopt;
  // Sites commonly name flags of their own so, beside HTCondor's HasDocker and the like.
  if (startsWithIgnoreCase(name, "Has_") || startsWithIgnoreCase(name, "Is_")) return std::nullopt;
  const std::optional<facts::Suggestion> nearest = facts::nearestAttribute(name, version, resources_);
  return nearest ? std::optional(nearest->name) : std::nullopt;
}

bool SiteAttributes::isGiven(std::string_view name, Carrier ad) const {
  const auto names = given_.find(ad);
  return (names != given_.end() && names->second.contains(name)) || pool_.isSiteAttribute(name);
}

bool SiteAttributes::isGiven(std::string_view name) const {
  return isGiven(name, Carrier::Slot) || isGiven(name, Carrier::Job) || isGiven(name, Carrier::Schedd);
}

bool SiteAttributes::slotsMayHaveOthers(const pool::Daemon& daemon) const {
  if (daemon.kind() == pool::DaemonKind::Startd) return hostsWithOthers_.contains(&daemon.host());
  return !hostsWithOthers_.empty() || pool_.daemons(pool::DaemonKind::Startd).empty();
}

bool SiteAttributes::mayBeCopiedToSlot(std::string_view name, const pool::Daemon& daemon) const {
  const auto copies = [name](const pool::Daemon* startd) {
    return startd->knob("STARTD_JOB_ATTRS").lists(name) || startd->knob("STARTD_JOB_EXPRS").lists(name) ||
           startd->knob("SYSTEM_STARTD_JOB_ATTRS").lists(name);
  };
  if (daemon.kind() == pool::DaemonKind::Startd) return copies(&daemon);
  // With no execute host in sight, the host's own files may be the ones that all share.
  return copies(&daemon) || std::ranges::any_of(pool_.daemons(pool::DaemonKind::Startd), copies);
}

std::vector<classad::Expr> ownNodes(const classad::Expr& root) {
  std::vector<classad::Expr> nodes;
  classad::walk(root, [&nodes](const classad::Expr& node) {
    nodes.push_back(node);
    return node.kind() != classad::Kind::Select && node.kind() != classad::Kind::Record &&
           !node.isCall("evalInEachContext") && !node.isCall("countMatches");
  });
  return nodes;
}

std::vector<classad::Expr> ownReferences(const classad::Expr& root) {
  return allThat(ownNodes(root), [](const classad::Expr& node) {
    return node.kind() == classad::Kind::Attribute && !node.isAttribute("MY") && !node.isAttribute("TARGET");
  });
}

bool isMacro(std::string_view name, const pool::Daemon& daemon) {
  const pool::Knob& knob = daemon.knob(name);
  // A job's own Hour or Log is not a slip for $(HOUR) or $(LOG), unless it is spelt like them.
  return knob.isSet() &&
         (!knob.isDefault() || name == toUpper(name) || name == knob.expansion().setting.name);
}

}  // namespace condor_policy::rules
