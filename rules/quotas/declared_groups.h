#pragma once

#include "engine/negotiator/groups.h"
#include "lint/rule.h"

namespace condor_policy::rules {

// A negotiator's accounting groups, with the way back to the knobs that describe them.
class DeclaredGroups {
 public:
  explicit DeclaredGroups(const pool::Daemon& negotiator);

  // It lacks the groups that the negotiator drops, and those whose names have a hole.
  const negotiator::GroupTree& tree() const { return tree_; }
  const pool::Knob& names() const { return negotiator_.knob("GROUP_NAMES"); }
  // Where GROUP_NAMES lists it.
  Span placeOf(std::string_view group) const;

  const pool::Knob& staticQuota(const negotiator::Group& group) const;
  const pool::Knob& dynamicQuota(const negotiator::Group& group) const;

 private:
  const pool::Daemon& negotiator_;
  negotiator::GroupTree tree_;
  std::map<std::string, Span, LessIgnoreCase> places_;
};

}  // namespace condor_policy::rules
