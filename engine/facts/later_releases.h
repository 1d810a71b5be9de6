// What a release lacks and a later one has, so that a message can say which.
#pragma once

#include <optional>
#include <string_view>

#include "engine/source/condor_version.h"

namespace condor_policy::facts {

// Each gives the first release after `version` that has the name; nothing if `version` has it, or none does.
std::optional<CondorVersion> laterReleaseWithTemplate(std::string_view category, std::string_view name,
                                                      CondorVersion version);
std::optional<CondorVersion> laterReleaseWithDefault(std::string_view knob, CondorVersion version);
std::optional<CondorVersion> laterReleaseWithAttribute(std::string_view name, CondorVersion version);
std::optional<CondorVersion> laterReleaseWithSubsystem(std::string_view name, CondorVersion version);

}  // namespace condor_policy::facts
