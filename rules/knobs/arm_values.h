// The values that a knob gets under conditions that cannot be decided. Its final value is then unknown, but
// each of these can be checked by itself.
#pragma once

#include <deque>

#include "lint/rule.h"

namespace condor_policy::rules {

// For RuleContext::shared.
class ArmValues {
 public:
  explicit ArmValues(const pool::Daemon& daemon);

  std::vector<const pool::Knob*> of(std::string_view name) const;

 private:
  std::deque<pool::Knob> values_;
};

// It stands in an arm of a site's template that other settings would take.
bool isDormant(const config::Statement& statement);

}  // namespace condor_policy::rules
