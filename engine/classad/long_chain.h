#pragma once

#include "engine/classad/expr.h"

namespace condor_policy::classad {

// Whether it has a chain, such as a || b || c, that is longer than releases with kOperatorsCountAsDepth
// evaluate.
bool hasOverlongChain(const Expr& expr);

}  // namespace condor_policy::classad
