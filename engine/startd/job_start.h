// What the schedd and the shadow write into a job between its match and its start. The startd tests the job
// as it is then.
#pragma once

#include "engine/classad/ad.h"
#include "engine/classad/evaluate.h"

namespace condor_policy::startd {

// Each is an expression with the job as MY and the claimed slot as TARGET. If it is UNDEFINED, the job loses
// the attribute.
const classad::Ad& changesAtStart();

// The job as the shadow brings it. `slot` may be null.
classad::Ad asStarted(const classad::Ad& job, const classad::Ad* slot, const classad::Context& context);

}  // namespace condor_policy::startd
