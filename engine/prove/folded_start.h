// Before it matches, the negotiator works out the parts of a slot's Requirements that do not depend on the
// job. That is not modelled, and for a few forms it changes the result.
#pragma once

#include <optional>
#include <string>

#include "engine/classad/ad.h"

namespace condor_policy::prove {

// A clause that says how the negotiator may take the slot's START otherwise than the startd does.
std::optional<std::string> doubtAboutFolding(const classad::Ad& slot);

}  // namespace condor_policy::prove
