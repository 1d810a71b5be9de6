#pragma once

#include <string_view>
#include <vector>

#include "cli/command.h"

namespace condor_policy::cli {

// Every subcommand, in the order of the help, with the options that all share.
std::vector<Command> allCommands();

std::string_view programVersion();

}  // namespace condor_policy::cli
