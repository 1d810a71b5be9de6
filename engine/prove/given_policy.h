// A job's own policy, where the submit host writes it into the job: by a transform or by SUBMIT_ATTRS.
#pragma once

#include <vector>

#include "engine/prove/evictors.h"

namespace condor_policy::prove {

// Adds an evictor for each limit that an ordinary job is given. Other jobs may be given others, so these can
// refute a promise and never prove one: each is a doubt too.
void addGivenPolicies(Inquiry& inquiry, const pool::Daemon& schedd, std::vector<Evictor>& evictors);

}  // namespace condor_policy::prove
