#include "engine/negotiator/groups.h"

#include <utility>

#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::negotiator {
namespace {

std::string_view beforeLastDot(std::string_view name) {
  const std::size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? std::string_view() : name.substr(0, dot);
}

}  // namespace

bool GroupTree::add(Group group) {
  const std::string_view parentName = beforeLastDot(group.name);
  if (!parentName.empty() && !byLowerName_.contains(toLower(parentName))) return false;
  if (group.name == groups_[kRootGroup].name) return false;
  if (!byLowerName_.emplace(toLower(group.name), groups_.size()).second) return false;

  group.parent = deepestOn(parentName);
  groups_[group.parent].children.push_back(groups_.size());
  groups_.push_back(std::move(group));
  return true;
}

GroupId GroupTree::groupOf(std::string_view submitter) const {
  if (!hasQuotas()) return kRootGroup;
  return deepestOn(beforeLastDot(submitter.substr(0, submitter.rfind('@'))));
}

std::vector<GroupId> GroupTree::breadthFirst() const {
  std::vector<GroupId> order{kRootGroup};
  for (std::size_t next = 0; next < order.size(); ++next) addAll(order, groups_[order[next]].children);
  return order;
}

GroupId GroupTree::deepestOn(std::string_view path) const {
  for (; !path.empty(); path = beforeLastDot(path)) {
    if (const GroupId* id = valueAt(byLowerName_, toLower(path))) return *id;
  }
  return kRootGroup;
}

}  // namespace condor_policy::negotiator
