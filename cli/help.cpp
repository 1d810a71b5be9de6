#include "cli/help.h"

#include "engine/source/terminal.h"
#include "engine/source/text.h"

namespace condor_policy::cli {
namespace {

constexpr std::size_t kHelpColumn = 28;

std::string helpEntry(const std::string& term, std::string_view help) {
  std::string lead = "  " + term;
  if (lead.size() + 2 > kHelpColumn) return lead + "\n" + wrap(help, std::string(kHelpColumn, ' '));
  lead.resize(kHelpColumn, ' ');
  return wrap(help, lead);
}

}  // namespace

std::string usageLine(const Command& command) {
  const Operands& operands = command.operands;
  std::string start = cat("condor-policy ", command.name, " [OPTIONS]");
  if (operands.name.empty()) return start;
  const std::string words =
      operands.name + (operands.most > operands.least && operands.most > 1 ? "..." : "");
  return operands.least > 0 ? cat(start, " ", words) : cat(start, " [", words, "]");
}

std::string optionSynopsis(const Option& option) {
  if (option.value.empty()) return option.name;
  return option.implied.empty() ? cat(option.name, " ", option.value)
                                : cat(option.name, "[=", option.value, "]");
}

std::string optionDescription(const Option& option) {
  return cat(option.help, option.choices.empty() ? "" : ": " + listInWords(option.choices, "or"),
             option.repeatable ? "; may be repeated" : "");
}

std::string programHelp(const std::vector<Command>& commands) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(commands.size());
  for (const Command& command : commands) rows.push_back({command.name, command.summary});
  return cat("Says what an HTCondor pool's policy will do, and why.\n\n",
             "Usage: condor-policy COMMAND [OPTIONS]\n\nCommands:\n", table(rows, "ll", "  "),
             "\nRun 'condor-policy COMMAND --help' for a command's options, or 'condor-policy --version'.\n",
             "Exit status: 0 done, 1 something was found wrong, 2 could not run.\n");
}

std::string commandHelp(const Command& command) {
  std::string text = cat(command.summary, "\n\nUsage: ", usageLine(command), "\n\n");
  if (!command.operands.name.empty()) text += helpEntry(command.operands.name, command.operands.help);
  for (const Option& option : command.options)
    text += helpEntry(optionSynopsis(option), optionDescription(option));
  if (!command.examples.empty()) text += cat("\nExamples:\n  ", join(command.examples, "\n  "), "\n");
  return text;
}

}  // namespace condor_policy::cli
