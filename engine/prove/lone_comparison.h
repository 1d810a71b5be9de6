// Compares two forms of a policy expression that is in no ad, so that only its daemon reads it.
#pragma once

#include <string_view>

#include "engine/prove/comparison.h"
#include "engine/source/text.h"

namespace condor_policy::prove {

// The knob that counts when this one is empty.
const pool::Knob& knobInForce(const pool::Daemon& daemon, std::string_view knob,
                              const facts::PolicyName& name);

// `inSlots` are the names of jobs' standard attributes that the pool's slots may have too.
Equivalence compareAlone(std::string_view knob, const facts::PolicyName& name, const pool::Daemon& before,
                         const pool::Daemon& after, const NameSet& inSlots = {});

}  // namespace condor_policy::prove
