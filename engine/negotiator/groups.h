#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace condor_policy::negotiator {

// An index into a GroupTree.
using GroupId = std::size_t;

// The group "<none>", which holds the whole pool and every submitter that names no known group.
inline constexpr GroupId kRootGroup = 0;

// One accounting group, as configured.
struct Group {
  std::string name;
  // Slot weight if `isStatic`, otherwise a fraction of what the parent has left.
  double quota = 0;
  bool isStatic = false;
  bool acceptsSurplus = false;
  // Its submitters get a second chance in the root group, after all the others.
  bool regroups = false;
  // GROUP_PRIO_FACTOR_<name>, or 0.
  double priorityFactor = 0;
  GroupId parent = kRootGroup;
  std::vector<GroupId> children;
};

// The hierarchy that GROUP_NAMES declares. Names compare without regard to case.
class GroupTree {
 public:
  GroupTree() : groups_{{.name = "<none>", .acceptsSurplus = true}} {}

  // Adds a group below the one that its dotted name implies. As in HTCondor, a repeated name or
  // one whose parent is not there is dropped, and false is returned.
  bool add(Group group);

  // The nearest declared group of a submitter such as "physics.hep.alice@example.org".
  GroupId groupOf(std::string_view submitter) const;

  // Parents before children, level by level: the order in which equally needy groups are served.
  std::vector<GroupId> breadthFirst() const;

  const Group& operator[](GroupId id) const { return groups_[id]; }
  std::size_t size() const { return groups_.size(); }
  // Whether there is any group besides the root, which is what turns quotas on.
  bool hasQuotas() const { return groups_.size() > 1; }

 private:
  // The deepest group on a dotted path, which is `path` itself if that is declared.
  GroupId deepestOn(std::string_view path) const;

  std::vector<Group> groups_;
  std::unordered_map<std::string, GroupId> byLowerName_;
};

}  // namespace condor_policy::negotiator
