#include "cli/commands.h"

#include <algorithm>

#include "engine/source/text.h"

namespace condor_policy::cli {

// Each is defined in the file of its name.
Command configCommand();
Command diffCommand();
Command evalCommand();
Command explainCommand();
Command initCommand();
Command jobCommand();
Command lintCommand();
Command proveCommand();
Command replayCommand();
Command ruleCommand();
Command serverCommand();
Command simulateCommand();
Command whyCommand();

std::vector<Command> allCommands() {
  std::vector<Command> commands;
  commands.push_back(lintCommand());
  commands.push_back(jobCommand());
  commands.push_back(explainCommand());
  commands.push_back(simulateCommand());
  commands.push_back(replayCommand());
  commands.push_back(whyCommand());
  commands.push_back(proveCommand());
  commands.push_back(diffCommand());
  commands.push_back(configCommand());
  commands.push_back(evalCommand());
  commands.push_back(ruleCommand());
  commands.push_back(initCommand());
  commands.push_back(serverCommand());
  for (Command& command : commands) {
    if (!command.formats.empty()) {
      command.options.push_back({.name = "--format",
                                 .value = "FORMAT",
                                 .help = "the form of the report",
                                 .choices = command.formats});
    }
    const auto isVersion = [](const Option& option) { return option.name == "--condor-version"; };
    if (std::any_of(command.options.begin(), command.options.end(), isVersion)) continue;
    command.options.push_back(
        {"--condor-version", "X.Y.Z",
         cat("the HTCondor release (default: from the input, else ", CondorVersion().text(), ")")});
  }
  return commands;
}

std::string_view programVersion() { return CONDOR_POLICY_VERSION; }

}  // namespace condor_policy::cli
