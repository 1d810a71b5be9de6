#include <cmath>

#include "rules/quotas/declared_groups.h"

namespace condor_policy::rules {
namespace {

struct WrittenQuota {
  const negotiator::Group* group;
  const pool::Knob* knob;
};

void putInFileOrder(std::vector<WrittenQuota>& quotas) {
  std::ranges::sort(quotas, {}, [](const WrittenQuota& quota) { return quota.knob->statement()->position; });
}

std::string toFourPlaces(double number) {
  constexpr double kScale = 10'000;
  return formatNumber(std::round(number * kScale) / kScale);
}

void reportOverOne(lint::RuleContext& context, const DeclaredGroups& groups, const negotiator::Group& parent,
                   std::vector<WrittenQuota> siblings) {
  // Thirds and sevenths are written rounded.
  constexpr double kTolerated = 1.0001 + 1e-9;
  double total = 0;
  for (const WrittenQuota& quota : siblings) total += quota.group->quota;
  if (total <= kTolerated) return;
  putInFileOrder(siblings);
  const bool isTop = &parent == &groups.tree()[negotiator::kRootGroup];
  lint::Finding finding{
      .message =
          cat("each of these groups gets less than its quota says: the dynamic quotas of the ",
              isTop ? "top-level groups" : "subgroups of " + parent.name, " total ", toFourPlaces(total)),
      .primary = siblings.front().knob->valueSpan(),
      .fix = lint::Fix::advice("make the fractions total 1 or less"),
      .restsOn = {&groups.names()}};
  std::vector<std::string> scaled;
  for (const auto& [group, knob] : siblings) {
    scaled.push_back(cat(group->name, " gets ", toFourPlaces(group->quota / total), " for ", group->quota));
    finding.restsOn.push_back(knob);
  }
  finding.evidence = {"the negotiator scales them down: " + listInWords(scaled, "and", 3)};
  context.add(std::move(finding));
}

void reportStaticFractions(lint::RuleContext& context, std::vector<WrittenQuota> siblings) {
  if (siblings.empty()) return;
  putInFileOrder(siblings);
  const WrittenQuota& first = siblings.front();
  lint::Finding finding{
      .message = cat(first.group->name, " gets less than one core: a static quota counts cores, so ",
                     first.group->quota, " is not ", toFourPlaces(first.group->quota * 100), "% of the pool"),
      .primary = first.knob->valueSpan(),
      .fix = lint::Fix::advice("write a fraction as GROUP_QUOTA_DYNAMIC_<group>")};
  for (const auto& [group, knob] : siblings) {
    finding.restsOn.push_back(knob);
    if (knob != first.knob) finding.related.push_back({knob->valueSpan(), "so does " + group->name});
    constexpr std::string_view kStem = "GROUP_QUOTA_";
    const Span name = knob->nameSpan();
    if (const std::size_t at = toUpper(name.text()).find(kStem); at != std::string::npos) {
      const std::size_t end = name.begin + at + kStem.size();
      finding.fix->edits.push_back({{name.file, end, end}, "DYNAMIC_"});
    }
  }
  context.add(std::move(finding));
}

void reportBothKinds(lint::RuleContext& context, const negotiator::Group& group, const pool::Knob& fixed,
                     const pool::Knob& dynamic) {
  context.add(
      {.message = cat(dynamic.name(), " has no effect: ", group.name, " also has a static quota, which wins"),
       .primary = dynamic.nameSpan(),
       .related = {{fixed.valueSpan(), "the static quota is set here"}},
       .fix = lint::Fix::advice("delete the one that is not meant"),
       .restsOn = {&fixed, &dynamic}});
}

void checkQuotaMisread(lint::RuleContext& context, const pool::Daemon& negotiator) {
  const auto& groups = context.shared<DeclaredGroups>(negotiator);
  const negotiator::GroupTree& tree = groups.tree();
  for (const negotiator::GroupId parent : tree.breadthFirst()) {
    std::vector<WrittenQuota> dynamicQuotas;
    std::vector<WrittenQuota> staticFractions;
    for (const negotiator::GroupId child : tree[parent].children) {
      const negotiator::Group& group = tree[child];
      const pool::Knob& fixed = groups.staticQuota(group);
      const pool::Knob& dynamic = groups.dynamicQuota(group);
      if (!fixed.isSet()) {
        if (group.quota > 0 && !dynamic.isDefault()) dynamicQuotas.push_back({&group, &dynamic});
      } else if (group.isStatic && dynamic.isSet()) {
        if (dynamic.isKnown()) reportBothKinds(context, group, fixed, dynamic);
      } else if (group.isStatic && group.quota > 0 && group.quota < 1 && !fixed.isDefault()) {
        staticFractions.push_back({&group, &fixed});
      }
    }
    reportOverOne(context, groups, tree[parent], std::move(dynamicQuotas));
    reportStaticFractions(context, std::move(staticFractions));
  }
}

}  // namespace

extern const lint::Rule kQuotaMisread{
    .name = "quota-misread",
    .group = &lint::kQuotas,
    .summary = "A group quota that the negotiator takes to mean something else.",
    .why = R"(Dynamic quotas are fractions of the parent's quota; when siblings total more than 1, the
negotiator scales them all down. A static quota counts cores (strictly, slot weight), so 0.3 is less than
one core. A group that has both kinds gets the static one.)",
    .exceptions = "Subgroups are summed for each parent. A total of up to 1.0001 is taken to be rounding.",
    .bad = R"(use ROLE : CentralManager
GROUP_NAMES = bio, chem
GROUP_QUOTA_DYNAMIC_bio = 0.7
GROUP_QUOTA_DYNAMIC_chem = 0.6
)",
    .good = R"(use ROLE : CentralManager
GROUP_NAMES = bio, chem
GROUP_QUOTA_DYNAMIC_bio = 0.7
GROUP_QUOTA_DYNAMIC_chem = 0.3
)",
    .upstream = "condor_negotiator.V6/GroupEntry.cpp, `hgq_assign_quotas` and `hgq_construct_tree`",
    .daemon = pool::DaemonKind::Negotiator,
    .check = checkQuotaMisread,
};

}  // namespace condor_policy::rules
