// A job's own policy, where the submit host writes it into the job: by a transform or by SUBMIT_ATTRS.
#pragma once

#include <vector>

#include "engine/prove/evictors.h"

namespace condor_policy::prove {

// Adds an evictor for each limit that a job may be given. Where its value is not known, that is a doubt, and
// the value that an ordinary job gets is tried.
void addGivenPolicies(Inquiry& inquiry, const pool::Daemon& schedd, std::vector<Evictor>& evictors);

}  // namespace condor_policy::prove
