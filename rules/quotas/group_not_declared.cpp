#include "rules/quotas/declared_groups.h"

namespace condor_policy::rules {
namespace {

using KnobsByGroup = std::map<std::string, std::vector<const pool::Knob*>, LessIgnoreCase>;

// GROUP_QUOTA_<group> and its like, less the names that are only the site's macros.
KnobsByGroup perGroupKnobs(const pool::Host& host) {
  KnobsByGroup found;
  for (const std::string& name : host.config().assignedNames()) {
    if (!containsIgnoreCase(name, "GROUP_")) continue;
    const std::optional<facts::KnobFacts> known = facts::findKnob(name, host.version());
    if (known && known->name.ends_with("<group>") && host.knob(name).isSet()) {
      found[known->parts.front()].push_back(&host.knob(name));
    }
  }
  if (found.empty()) return found;
  NameSet macros;
  for (const config::Mention& mention : host.config().mentions()) macros.insert(mention.name);
  for (auto& [group, knobs] : found) {
    std::erase_if(knobs, [&macros](const pool::Knob* knob) { return macros.contains(knob->name()); });
  }
  std::erase_if(found, [](const auto& entry) { return entry.second.empty(); });
  return found;
}

// "a" and "a.b" for "a.b.c".
std::vector<std::string> ancestorsOf(const std::string& group) {
  std::vector<std::string> ancestors;
  for (std::size_t dot = group.find('.', 1); dot != std::string::npos; dot = group.find('.', dot + 1)) {
    ancestors.push_back(group.substr(0, dot));
  }
  return ancestors;
}

void reportOrphans(lint::RuleContext& context, const pool::Daemon& negotiator) {
  const auto& groups = context.shared<DeclaredGroups>(negotiator);
  if (!groups.names().isKnown()) return;
  const std::vector<std::string> listed = groups.names().list();
  const NameSet declared(listed.begin(), listed.end());
  std::map<std::string, std::vector<std::string>, LessIgnoreCase> orphansOf;
  for (const std::string& group : listed) {
    for (const std::string& ancestor : ancestorsOf(group)) {
      if (declared.contains(ancestor)) continue;
      orphansOf[ancestor].push_back(group);
      break;
    }
  }
  for (const auto& [missing, orphans] : orphansOf) {
    const std::string submitter = orphans.front() + ".alice";
    const negotiator::Group& fallback = groups.tree()[groups.tree().groupOf(submitter)];
    context.add(
        {.message = cat("the negotiator drops ", listInWords(orphans, "and", 3), ": GROUP_NAMES lacks ",
                        orphans.size() == 1 ? "its" : "their", " ancestor ", missing),
         .primary = groups.placeOf(orphans.front()),
         .evidence = {cat("jobs of ", submitter, " count under the group ", fallback.name)},
         .fix = lint::Fix::advice(cat("add ", missing, " to GROUP_NAMES, and give it a quota")),
         .restsOn = {&groups.names()},
         .isAboutMissing = true});
  }
}

// The GROUP_NAMES that may declare a group of this host; none if that cannot be known.
std::vector<const pool::Knob*> declarationsFor(const pool::Pool& pool, const pool::Host& host) {
  std::vector<const pool::Knob*> lists;
  for (const pool::Daemon* negotiator : pool.daemonsWith(host, pool::DaemonKind::Negotiator)) {
    const pool::Knob& names = negotiator->knob("GROUP_NAMES");
    // A fragment that only has quotas leaves GROUP_NAMES to another file.
    if (!names.isSet() && negotiator->presence() == pool::Presence::Inferred) return {};
    lists.push_back(&names);
  }
  if (!lists.empty()) lists.push_back(&host.knob("GROUP_NAMES"));
  return std::ranges::all_of(lists, &pool::Knob::isKnown) ? lists : std::vector<const pool::Knob*>();
}

void reportUnlisted(lint::RuleContext& context, const pool::Host& host) {
  KnobsByGroup unlisted = perGroupKnobs(host);
  if (unlisted.empty()) return;
  const std::vector<const pool::Knob*> lists = declarationsFor(context.pool(), host);
  if (lists.empty()) return;
  std::vector<std::string> listed;
  for (const pool::Knob* list : lists) {
    for (const std::string& group : list->list()) {
      listed.push_back(group);
      unlisted.erase(group);
      // A missing ancestor is reported where its subgroup is listed.
      for (const std::string& ancestor : ancestorsOf(group)) unlisted.erase(ancestor);
    }
  }
  for (const auto& [group, knobs] : unlisted) {
    lint::Finding finding{
        .message =
            cat(knobs.front()->name(), " has no effect: ",
                listed.empty() ? "the negotiator has no GROUP_NAMES" : "GROUP_NAMES does not list " + group,
                didYouMean(group, listed)),
        .primary = knobs.front()->nameSpan(),
        .fix = lint::Fix::advice(cat("list ", group, hasText(group, ".") ? " and its ancestors" : "",
                                     " in GROUP_NAMES on the central manager, or delete the setting")),
        .restsOn = lists,
        .isAboutMissing = true};
    for (std::size_t i = 1; i < knobs.size(); ++i) {
      finding.related.push_back({knobs[i]->nameSpan(), "nor has this"});
    }
    if (lists.front()->isWritten()) {
      finding.related.push_back({lists.front()->nameSpan(), "the groups are declared here"});
    }
    context.add(std::move(finding));
  }
}

void checkGroupNotDeclared(lint::RuleContext& context, const pool::Host& host) {
  reportUnlisted(context, host);
  for (const pool::Daemon* daemon : host.daemons()) {
    if (daemon->kind() == pool::DaemonKind::Negotiator) reportOrphans(context, *daemon);
  }
}

}  // namespace

extern const lint::Rule kGroupNotDeclared{
    .name = "group-not-declared",
    .group = &lint::kQuotas,
    .summary = "A setting for an accounting group that the negotiator does not have.",
    .why = R"(The negotiator looks up quotas, surplus and priority factors only for the names in
`GROUP_NAMES`, and drops a subgroup whose parent is not listed too. The group's jobs still run, without
the intended limit: they count under its nearest listed ancestor, or under no group.)",
    .exceptions = R"(Letter case does not matter. The rule is silent unless the central manager's
configuration is given.)",
    .bad = R"(use ROLE : CentralManager
GROUP_NAMES = bio
GROUP_QUOTA_bio = 100
GROUP_QUOTA_chem = 50
)",
    .good = R"(use ROLE : CentralManager
GROUP_NAMES = bio, chem
GROUP_QUOTA_bio = 100
GROUP_QUOTA_chem = 50
)",
    .upstream = "condor_negotiator.V6/GroupEntry.cpp, `hgq_construct_tree` and `GetAssignedGroup`",
    .checkHost = checkGroupNotDeclared,
};

}  // namespace condor_policy::rules
