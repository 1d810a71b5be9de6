#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace condor_policy::cli {

std::string programHelp(const std::vector<Command>& commands);
std::string commandHelp(const Command& command);

// "condor-policy lint [OPTIONS] [PATH...]"
std::string usageLine(const Command& command);
// "--slots FILE"
std::string optionSynopsis(const Option& option);
// The option's help, with its choices.
std::string optionDescription(const Option& option);

}  // namespace condor_policy::cli
