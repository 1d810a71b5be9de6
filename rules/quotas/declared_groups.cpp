#include "rules/quotas/declared_groups.h"

#include "engine/negotiator/read_policy.h"

namespace condor_policy::rules {

DeclaredGroups::DeclaredGroups(const pool::Daemon& negotiator) : negotiator_(negotiator) {
  if (!names().isSet()) return;
  tree_ = negotiator::readPolicy(negotiator).quotas.groups;
  for (const config::TracedText& item : names().items()) places_.try_emplace(item.str(), item.span());
}

Span DeclaredGroups::placeOf(std::string_view group) const {
  const auto found = places_.find(group);
  return found == places_.end() ? names().valueSpan() : found->second;
}

const pool::Knob& DeclaredGroups::staticQuota(const negotiator::Group& group) const {
  return negotiator_.knob("GROUP_QUOTA_" + group.name);
}

const pool::Knob& DeclaredGroups::dynamicQuota(const negotiator::Group& group) const {
  return negotiator_.knob("GROUP_QUOTA_DYNAMIC_" + group.name);
}

}  // namespace condor_policy::rules
