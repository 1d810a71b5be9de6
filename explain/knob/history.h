// What each assignment to a knob did to its final value.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/config/config.h"

namespace condor_policy::explain {

enum class AssignmentEffect : std::uint8_t {
  Sets,
  Extends,      // It holds the earlier value, through a self-reference.
  Conditional,  // It shapes the value if a condition that we cannot know holds.
  Overwritten,
  Outranked,    // A prefixed name wins over it.
  OtherDaemon,  // Its prefix is not the reader's.
  NotTaken,
};

struct KnobAssignment {
  // Null for a built-in default and for a detected value.
  const config::Statement* statement = nullptr;
  config::Provider provider = config::Provider::BuiltIn;
  std::string name;
  // As written, with <unknown> for each hole.
  std::string text;
  AssignmentEffect effect = AssignmentEffect::Sets;
};

// The built-in defaults, then every assignment to the name under any prefix, in reading order.
std::vector<KnobAssignment> historyOfKnob(const config::Config& config, std::string_view name);

}  // namespace condor_policy::explain
