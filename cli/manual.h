// The man page and the shell's completion, made from the commands as --help is.
#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace condor_policy::cli {

std::string manPage(const std::vector<Command>& commands);
std::string bashCompletion(const std::vector<Command>& commands);

}  // namespace condor_policy::cli
