// The question whether a daemon takes something else from one term than from another, and its answer.
#pragma once

#include <string>

#include "engine/facts/policy.h"
#include "engine/prove/equivalence.h"
#include "engine/solve/solve.h"

namespace condor_policy::prove {

// In any of the question's ads in which the daemon evaluates the expression.
Equivalence compareTerms(solve::Question question, const facts::PolicyExpression& policy,
                         const solve::Term& before, const solve::Term& after);

// Why a knob cannot be compared at all, or "".
std::string obstacleIn(const pool::Knob& knob);

// "The same" is a claim, and needs its grounds.
Equivalence restingOn(const config::Grounds& grounds, const Equivalence& result);

}  // namespace condor_policy::prove
