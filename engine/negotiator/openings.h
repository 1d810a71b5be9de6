// What can be told from a slot alone of the ways in which a job might get it. In a busy pool that rules out
// nearly every slot, before any job is looked at.
#pragma once

#include "engine/classad/ad.h"
#include "engine/negotiator/policy.h"

namespace condor_policy::negotiator {

// Each of these errs towards "a job might".

// Its Requirements have a term that is false whatever the job, as when it has no core left.
bool refusesEveryJob(const classad::Ad& slot);
bool mayPreferAnotherJob(const classad::Ad& claimedSlot);
bool mayPreemptByPriority(const Policy& policy);
bool mayBePreempted(const Policy& policy, const classad::Ad& claimedSlot);

}  // namespace condor_policy::negotiator
