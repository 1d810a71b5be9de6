#include "cli/command.h"
#include "engine/source/collections.h"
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
  std::vector<Command> commands = {lintCommand(),   jobCommand(),  explainCommand(), simulateCommand(),
                                   replayCommand(), whyCommand(),  proveCommand(),   diffCommand(),
                                   configCommand(), evalCommand(), ruleCommand(),    initCommand(),
                                   serverCommand()};
  for (Command& command : commands) {
    if (!command.formats.empty()) {
      command.options.push_back({.name = "--format",
                                 .value = "FORMAT",
                                 .help = "the form of the report",
                                 .choices = command.formats});
    }
    if (hasItem(command.options, "--condor-version", &Option::name)) continue;
    command.options.push_back(
        {"--condor-version", "X.Y.Z",
         cat("the HTCondor release (default: from the input, else ", CondorVersion().text(), ")")});
  }
  return commands;
}

std::string_view programVersion() { return CONDOR_POLICY_VERSION; }

}  // namespace condor_policy::cli
