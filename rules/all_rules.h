#pragma once

#include "lint/rule.h"

namespace condor_policy::rules {

// In the order of table.inc.
lint::Rules allRules();

}  // namespace condor_policy::rules
