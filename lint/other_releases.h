// What other releases of HTCondor mean for a finding.
#pragma once

#include "lint/rule.h"

namespace condor_policy::lint {

// Says so if a later release has the name that the finding is about. For a release newer than our facts,
// lowers a finding that rests on them. The finding's host and severity must be filled in.
void allowForOtherReleases(const Rule& rule, Finding& finding);

}  // namespace condor_policy::lint
