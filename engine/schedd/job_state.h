// What the schedd writes into a job's ad as the job runs, is evicted, and is held and released.
#pragma once

#include <cstdint>

#include "engine/classad/ad.h"

namespace condor_policy::schedd {

// JobStatus.
enum StatusNumber : std::uint8_t { kIdleJob = 1, kRunningJob = 2, kHeldJob = 5, kSuspendedJob = 7 };

// A job from the history, without what its runs added.
classad::Ad asSubmitted(const classad::Ad& finished);

// It is taken to use at once what `finished` says that it used in the end. What `finished` notes of its slots
// is noted of `slot`.
classad::Ad asRunning(const classad::Ad& job, const classad::Ad& finished, const classad::Ad& slot,
                      std::int64_t now, std::int64_t executesAt);
classad::Ad asSuspended(const classad::Ad& job, bool isSuspended, std::int64_t now);
// After a run that did not complete.
classad::Ad asIdleAgain(const classad::Ad& job, std::int64_t now);
classad::Ad asHeld(const classad::Ad& job, int code, int subcode, std::int64_t now);
classad::Ad asReleased(const classad::Ad& job, std::int64_t now);

}  // namespace condor_policy::schedd
