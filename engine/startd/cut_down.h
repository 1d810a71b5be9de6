// Dumps that were cut down with -attributes, or put together from several.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/classad/ad.h"
#include "engine/source/result.h"

namespace condor_policy::startd {

// Makes the ads fit to negotiate with: repeats are dropped, and what the negotiator itself reads is filled
// in. The result is a warning for each such change. It is an error for a slot to have no name.
Result<std::vector<Diagnostic>> completeSlots(std::vector<classad::Ad>& slots);
std::vector<Diagnostic> completeJobs(std::vector<classad::Ad>& jobs);

// A warning for what only the real machine can tell, if that leaves a job's or a slot's Requirements or Rank
// unknown. Likewise one for each side that lacks attributes which every whole ad has, and for want of which
// they are undefined. It tries a sample of the pairs.
std::vector<Diagnostic> findMissedAttributes(const std::vector<classad::Ad>& slots,
                                             const std::vector<classad::Ad>& jobs, std::int64_t now);

}  // namespace condor_policy::startd
