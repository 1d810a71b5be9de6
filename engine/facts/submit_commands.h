// Which releases of condor_submit have a submit command.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/source/condor_version.h"

namespace condor_policy::facts {

// Why `version` passes over a command that other releases read: "it came in HTCondor 23.5". Nothing if it
// reads the command, or if no release does.
std::optional<std::string> whySubmitCommandIsUnread(std::string_view command, CondorVersion version);

// Of every release, but for those whose name is one word.
std::vector<std::string> allSubmitCommands();

}  // namespace condor_policy::facts
