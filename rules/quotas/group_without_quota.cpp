#include "engine/negotiator/quotas.h"
#include "rules/quotas/declared_groups.h"

namespace condor_policy::rules {
namespace {

// Every knob through which the group could get slots; none if one of them cannot be known.
std::vector<const pool::Knob*> waysToSlots(const pool::Daemon& negotiator, const DeclaredGroups& groups,
                                           const negotiator::Group& group) {
  std::vector<const pool::Knob*> ways = {&groups.staticQuota(group), &groups.dynamicQuota(group)};
  for (const std::string name : {"GROUP_ACCEPT_SURPLUS", "GROUP_AUTOREGROUP"}) {
    const pool::Knob& own = negotiator.knob(cat(name, "_", group.name));
    const pool::Knob& decisive = own.isSet() ? own : negotiator.knob(name);
    if (decisive.isSet() && !decisive.boolean().has_value()) return {};
    ways.insert(ways.end(), {&own, &decisive});
  }
  return ways;
}

// The subgroups of `parent` that were given a quota and get none of it, in however large a pool.
std::vector<std::string> starvedSubgroups(const pool::Daemon& negotiator, const negotiator::GroupTree& tree,
                                          const negotiator::Group& parent) {
  constexpr double kVastPool = 1e12;
  const bool oversubscribe =
      negotiator.knob("NEGOTIATOR_ALLOW_QUOTA_OVERSUBSCRIPTION").boolean().value_or(true);
  const std::vector<negotiator::Quota> quotas = negotiator::divideQuotas(tree, kVastPool, oversubscribe);
  std::vector<std::string> starved;
  for (const negotiator::GroupId child : parent.children) {
    if (tree[child].quota > 0 && quotas[child].subtree <= 0) starved.push_back(tree[child].name);
  }
  return starved;
}

void checkGroupWithoutQuota(lint::RuleContext& context, const pool::Daemon& negotiator) {
  const auto& groups = context.shared<DeclaredGroups>(negotiator);
  const negotiator::GroupTree& tree = groups.tree();
  lint::Finding finding{.restsOn = {&groups.names()}, .isAboutMissing = true};
  std::vector<std::string> names;
  for (const negotiator::GroupId id : tree.breadthFirst()) {
    const negotiator::Group& group = tree[id];
    if (group.acceptsSurplus || group.regroups) continue;
    if (groups.staticQuota(group).isSet() || groups.dynamicQuota(group).isSet()) continue;
    const std::vector<const pool::Knob*> ways = waysToSlots(negotiator, groups, group);
    if (ways.empty()) continue;
    names.push_back(group.name);
    addAll(finding.restsOn, ways);
    if (const std::vector<std::string> starved = starvedSubgroups(negotiator, tree, group);
        !starved.empty()) {
      finding.evidence.push_back(cat("a subgroup's quota comes out of its parent's, so that of ",
                                     listInWords(starved, "and", 3), " is 0 too"));
    }
  }
  if (names.empty()) return;
  constexpr std::size_t kMostNamed = 5;
  finding.message = cat("jobs of ", listInWords(names, "and", kMostNamed), " wait beside idle machines: ",
                        names.size() == 1 ? "the group has no quota and accepts no surplus"
                                          : "the groups have no quota and accept no surplus");
  finding.primary = groups.placeOf(names.front());
  const std::string group = names.size() == 1 ? names.front() : "<group>";
  finding.fix = lint::Fix::advice(
      cat("set GROUP_QUOTA_DYNAMIC_", group, ", or GROUP_ACCEPT_SURPLUS_", group, " = True"));
  context.add(std::move(finding));
}

}  // namespace

extern const lint::Rule kGroupWithoutQuota{
    .name = "group-without-quota",
    .group = &lint::kQuotas,
    .summary = "An accounting group that can never be given a slot.",
    .why = R"(A listed group with neither `GROUP_QUOTA_<group>` nor `GROUP_QUOTA_DYNAMIC_<group>` has a
quota of 0, and so have its subgroups, whatever they were given. Unless it accepts surplus or regroups,
its jobs wait while machines stand idle.)",
    .exceptions = "To shut a group out on purpose, write its quota as 0.",
    .bad = R"(use ROLE : CentralManager
GROUP_NAMES = bio, guests
GROUP_QUOTA_DYNAMIC_bio = 0.9
)",
    .good = R"(use ROLE : CentralManager
GROUP_NAMES = bio, guests
GROUP_QUOTA_DYNAMIC_bio = 0.9
GROUP_ACCEPT_SURPLUS_guests = True
)",
    .upstream = "condor_negotiator.V6/GroupEntry.cpp, `hgq_construct_tree` and `hgq_assign_quotas`",
    .daemon = pool::DaemonKind::Negotiator,
    .check = checkGroupWithoutQuota,
};

}  // namespace condor_policy::rules
