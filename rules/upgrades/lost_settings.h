// Whether a site loses anything when HTCondor stops reading one of its knobs.
#pragma once

#include "rules/upgrades/dated_knobs.h"

namespace condor_policy::rules {

// True if it granted or denied access that nothing else does, has a successor that the site has not set, is a
// policy or a template's option, or turned a feature on. What only tuned a feature that is gone leaves
// nothing to do.
bool isMissed(const DatedKnob& knob, const pool::Host& host);

}  // namespace condor_policy::rules
