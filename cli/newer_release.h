#pragma once

#include "engine/source/condor_version.h"

namespace condor_policy::cli {

// Says on standard error, once for each release, that one is newer than our facts.
void warnIfNewerThanFacts(CondorVersion version);

}  // namespace condor_policy::cli
