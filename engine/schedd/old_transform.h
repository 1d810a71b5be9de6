// Transforms and routes written as ClassAds: [ Requirements = ...; set_A = 1; eval_set_B = A + 1 ].
#pragma once

#include <vector>

#include "engine/schedd/transform.h"

namespace condor_policy::schedd {

// Turns the ad into statements, as HTCondor does. `defaults` is JOB_ROUTER_DEFAULTS, or empty. The ad's
// `Name` is taken if the transform has none.
void readOldForm(const config::TracedText& text, const config::TracedText& defaults, CondorVersion version,
                 Transform& transform);

// The ads of JOB_ROUTER_ENTRIES, one by one. What follows one that does not parse comes with it, as the last.
std::vector<config::TracedText> splitOldForms(const config::TracedText& text, CondorVersion version);

}  // namespace condor_policy::schedd
