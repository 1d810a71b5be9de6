// STARTD_JOB_ATTRS copies a job's expression to its slot, and not the value. The models take the two to
// agree, which they need not if a submit host gave the job an expression.
#pragma once

#include <optional>

#include <vector>

#include "engine/prove/proof.h"
#include "engine/schedd/queue_invariant.h"
#include "engine/startd/claim.h"

namespace condor_policy::prove {

// The slot's copies that the policy, with the slot as MY, may read in the slot's ad.
NameSet copiesReadBy(const std::vector<classad::Expr>& policy, const startd::ClaimRules& rules);

// Empty unless one of the copies may be of an expression.
std::optional<Note> doubtAboutCopies(const NameSet& copies, const std::vector<schedd::GivenValue>& given);

}  // namespace condor_policy::prove
