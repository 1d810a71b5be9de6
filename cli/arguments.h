#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace condor_policy::cli {

// Reads the words after the command's name. --help is an option of every command, and excuses missing
// operands.
Result<Invocation> parseArguments(const Command& command, const std::vector<std::string>& words,
                                  Sources& sources);

}  // namespace condor_policy::cli
