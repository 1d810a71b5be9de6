// How an earlier release knew a finding, so that what a user accepted then stays accepted.
#pragma once

#include <string>
#include <string_view>

#include "lint/baseline.h"

namespace condor_policy::lint {

// The word names a rule, or its group, that used to report what `rule` now does.
bool namesFormerRule(const Rule& rule, std::string_view word);

// The finding's fingerprint or, if the baseline lacks that and has an earlier one of it, the earlier one.
std::string fingerprintIn(const Baseline& baseline, const Rule& rule, const Span& statement);

}  // namespace condor_policy::lint
