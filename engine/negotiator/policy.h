#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "engine/classad/expr.h"
#include "engine/negotiator/concurrency.h"
#include "engine/negotiator/groups.h"
#include "engine/source/collections.h"
#include "engine/source/condor_version.h"
#include "engine/source/diagnostic.h"

namespace condor_policy::negotiator {

struct AccountingPolicy {
  bool useSlotWeights = true;
  // For a slot that publishes none, or for every slot if `forceSlotWeight`.
  classad::Expr slotWeight;
  bool forceSlotWeight = false;
  bool discountSuspended = false;
  bool ignorePriorities = false;
  double defaultFactor = 1000;
  double niceUserFactor = 1e10;
  // For submitters outside `localDomain`, if that is set.
  double remoteFactor = 1e7;
  std::string localDomain;
  double halfLife = 86400;
};

struct QuotaPolicy {
  GroupTree groups;
  classad::Expr sortExpr;
  // Whether the pool-wide default or any one group says so.
  bool anyAcceptsSurplus = false;
  bool anyRegroups = false;
  bool oversubscribe = true;
  bool strict = true;
  bool weightedDemand = true;
  std::int64_t allocationRounds = 3;
  double roundRobinRate = std::numeric_limits<double>::max();
};

// What a negotiator's configuration decides, as a plain value: copy it and change a member to ask "what if".
// An empty expression is an empty knob. Get one from read_policy.h.
struct Policy {
  CondorVersion version;

  bool considerPreemption = true;
  bool earlyPreemption = false;
  bool pslotPreemption = false;
  classad::Expr preemptionRequirements;
  // Before 8.7.9: in place of the above when dynamic slots are merged.
  classad::Expr pslotPreemptionRequirements;

  classad::Expr preJobRank;
  classad::Expr postJobRank;
  classad::Expr preemptionRank;

  classad::Expr slotConstraint;
  classad::Expr poolSizeConstraint;
  classad::Expr jobConstraint;
  classad::Expr submitterConstraint;
  // NEGOTIATOR_MATCH_EXPRS, under the names that they get in each slot.
  std::vector<std::pair<std::string, classad::Expr>> matchExprs;

  bool depthFirst = false;
  bool cacheCandidates = true;
  bool preemptionRequirementsStable = true;
  bool preemptionRankStable = true;
  bool requestCounts = true;
  bool matchWorkingCmSlots = false;
  // Job attributes that a startd copies into the slot's ad, and those that never tell jobs apart.
  std::vector<std::string> startdJobAttributes;
  std::vector<std::string> insignificantAttributes;
  // Seconds from one cycle to the next.
  std::int64_t interval = 60;

  AccountingPolicy accounting;
  QuotaPolicy quotas;
  LimitSizes limits;

  // Switches and numbers that the configuration leaves Unknown. Their defaults stand in for them.
  std::vector<std::string> unknownKnobs;

  // Values on which the negotiator would exit. Each is Unknown here.
  std::vector<Diagnostic> faults;

  // Whether priority preemption itself wants a better priority, whatever PREEMPTION_REQUIREMENTS says.
  bool comparesPriorities() const { return version < CondorVersion{8, 7, 9}; }
};

// What a schedd's configuration adds.
struct ScheddPolicy {
  bool claimLeftovers = true;
  bool dedicatedFifo = true;
  // An idle job's weight in its group's demand: `jobWeight` over the job if there is one, or else
  // `slotWeight` over a slot of the size that it asks for.
  bool useSlotWeight = true;
  classad::Expr jobWeight;
  classad::Expr slotWeight;
  // As in Policy.
  std::vector<std::string> unknownKnobs;
};

}  // namespace condor_policy::negotiator
