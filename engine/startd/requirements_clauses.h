// What a site adds to a slot's Requirements besides START: SLOT_REQUIREMENTS_CLAUSES, its PSLOT_ and DSLOT_
// forms, and STARTD_HEALTH_EXPRS.
#pragma once

#include <vector>

#include "engine/classad/expr.h"
#include "engine/startd/slot_config.h"

namespace condor_policy::startd {

inline constexpr CondorVersion kRequirementsClauses{25, 10};

// The attributes that these knobs put in a slot's ad: each clause that has a value, Healthy and its parts.
std::vector<SlotAttribute> clauseAttributes(const pool::Daemon& startd, int type);

// `usual`, which tests START and the job's size, with the site's clauses around it. A dynamic slot shares its
// parent's expression, which chooses between the two lists by DynamicSlot.
classad::Expr withRequirementsClauses(const classad::Expr& usual, const pool::Daemon& startd, int type);

}  // namespace condor_policy::startd
