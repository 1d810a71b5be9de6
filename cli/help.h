// What the program says of its commands. All of it is made from their tables.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace condor_policy::cli {

std::string programHelp(const std::vector<Command>& commands);
std::string commandHelp(const Command& command);
std::string manPage(const std::vector<Command>& commands);
std::string bashCompletion(const std::vector<Command>& commands);

}  // namespace condor_policy::cli
