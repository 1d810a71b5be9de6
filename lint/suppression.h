// Comments that set findings aside:  # condor-policy: ignore RULE[, RULE] -- reason
#pragma once

#include <vector>

#include "engine/pool/pool.h"

namespace condor_policy::lint {

struct Rule;

struct Suppression {
  // A rule or a group.
  struct NamedRule {
    Span span;
    bool isUsed = false;
  };

  Span comment;
  // The first host that reads it.
  const pool::Host* host = nullptr;
  // "ignore" or "ignore-file", if it is well formed.
  Span verb;
  std::vector<NamedRule> names;
  // The statement or the file that it is for; nowhere if no statement follows it or the verb is unknown.
  Span scope;

  bool isForFile() const;
  bool hasKnownVerb() const;
  // Notes the use, if it covers that rule at that place.
  bool use(const Rule& rule, const Span& place);
};

// Each comment once, however many hosts read it.
std::vector<Suppression> findSuppressions(const pool::Pool& pool);

}  // namespace condor_policy::lint
