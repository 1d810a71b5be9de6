#pragma once

#include "lint/rule.h"

namespace condor_policy::rules {

// A knob that the administrator sets, and that belongs to another release than the host's.
struct DatedKnob {
  facts::KnobFacts facts;
  // Not empty, and in reading order.
  std::vector<const config::Statement*> assignments;

  const config::Statement& first() const { return *assignments.front(); }
  // About the first assignment, with the others beside it.
  lint::Finding finding(std::string message) const;
};

// Those of a host, less the names that the site uses for purposes of its own and the settings that stand
// behind `if version`.
struct DatedKnobs {
  DatedKnobs(lint::RuleContext& context, const pool::Host& host);

  std::vector<DatedKnob> all;
};

// "9.0" for 9.0.0, and "8.9.1" as it is.
std::string releaseName(CondorVersion version);

}  // namespace condor_policy::rules
