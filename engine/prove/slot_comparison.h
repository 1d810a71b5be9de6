// Compares two configs of a startd by what the expressions in its slots' ads come to.
#pragma once

#include <array>
#include <optional>

#include <string>
#include <vector>

#include "engine/prove/comparison.h"
#include "engine/source/text.h"
#include "engine/startd/claim.h"
#include "engine/startd/published.h"

namespace condor_policy::prove {

// The knobs that list attributes whose values the startd copies under other names.
inline constexpr std::array kListsOfCopies = {"STARTD_SLOT_ATTRS", "STARTD_SLOT_EXPRS", "STARTD_LATCH_EXPRS",
                                              "STARTD_PARTITIONABLE_SLOT_ATTRS"};

// Its name in a slot's ad.
std::string attributeOf(const facts::PolicyName& name);

// One slot's config, on one side of the change.
struct SlotSide {
  SlotSide(const pool::Daemon& startd, startd::SlotIdentity slot);

  NameSet readBy(const classad::Expr& expr) const;
  NameSet readBy(const facts::PolicyExpression& policy) const;
  // The policy expressions whose value may depend on the attribute, its own first.
  std::vector<const facts::PolicyExpression*> usersOf(const facts::PolicyName& name) const;

  std::vector<startd::SlotAttribute> configured;
  startd::ClaimRules rules;
  startd::PublishedNames published;
  // The site's own machine resources.
  std::vector<std::string> resources;
};

struct SlotSides {
  SlotSide before;
  SlotSide after;
  int type;
  CondorVersion version;

  // What a daemon that evaluates `value` as it does that policy takes from it, for a slot in any state and
  // any job.
  Equivalence compare(const facts::PolicyExpression& policy, const classad::Expr& value) const;
  // Whether the attribute has the very same value, in the ads in which the reader sees it.
  Equivalence compareWhole(facts::PolicyExpression reader, const std::string& attribute) const;
  // For a list of attributes whose values are copied under other names, where anything may read them.
  Equivalence compareCopies(const pool::Knob& list, const std::string& attribute) const;
};

// Enough slots to stand for all that either config makes.
std::vector<SlotSides> slotsToCompare(const pool::Daemon& before, const pool::Daemon& after,
                                      std::optional<int> type);

// These take an attribute's name, its text or a whole ad, so what they read cannot be told from the
// expression.
bool readsByText(const classad::Expr& expr);
Equivalence mayBeReadByText(const pool::Knob& reader);

// For an expression that the startd keeps in each slot's ad.
Equivalence compareInSlots(const facts::PolicyName& name, const pool::Daemon& before,
                           const pool::Daemon& after);

}  // namespace condor_policy::prove
