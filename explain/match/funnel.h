// For a job that gets no slot: where the slots fall out, and which come nearest to a match.
#pragma once

#include <cstddef>
#include <vector>

#include "explain/match/scene.h"

namespace condor_policy::explanation {

ReasoningStep funnelStep(const Scene& scene);

// Each clause of the job's Requirements, tried on each slot that the negotiator offers. A partitionable slot
// counts as empty, so that a busy pool does not hide what would keep the job out for good.
struct ClauseSurvey {
  struct Clause {
    classad::Expr expr;
    std::size_t refused = 0;
    // The slots that this clause refuses, and no other.
    std::size_t soleObstacle = 0;
  };

  std::size_t slots = 0;
  std::vector<Clause> clauses;
  bool anyEmptied = false;
  // Of the slots that either side's Requirements rule out: the nearest to a match when it is empty; the
  // nearest that would match if it were empty; and a few that are nearest as they stand, best first.
  const negotiator::SlotVerdict* nearest = nullptr;
  const negotiator::SlotVerdict* tooFull = nullptr;
  std::vector<const negotiator::SlotVerdict*> candidates;
};

ClauseSurvey surveyClauses(const Scene& scene);
// The clause to blame when the job accepts no slot, and what it says of the nearest.
void addClauseSteps(Scene& scene, const ClauseSurvey& survey);

// The clauses of a job's Requirements, and whether one is known to refuse a slot.
std::vector<classad::Expr> clausesOf(const classad::Ad& job);
bool refuses(const classad::Expr& clause, const classad::Ad& job, const classad::Ad& slot,
             const classad::Context& context);

}  // namespace condor_policy::explanation
