#include "cli/help.h"

#include "engine/source/collections.h"
#include "engine/source/terminal.h"
#include "engine/source/text.h"
#include "rules/all_rules.h"

namespace condor_policy::cli {
namespace {

constexpr std::size_t kHelpColumn = 28;

constexpr std::string_view kManDescription = R"(.SH NAME
condor\-policy \- lint and explain HTCondor pool policy
.SH SYNOPSIS
.B condor\-policy
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
Reads a pool's configuration, ads and logs, and says what the pool will do and why.
It needs no HTCondor installation, opens no socket and never runs a command that a file names.
.SH COMMANDS
)";

constexpr std::string_view kManEnding = R"(.SH EXIT STATUS
.TP
.B 0
Done, and nothing was found wrong.
.TP
.B 1
Findings, a refused configuration, an expression that does not parse, or a promise that fails or is unknown.
.TP
.B 2
The command could not run.
.SH ENVIRONMENT
.TP
.B CONDOR_CONFIG
The root configuration file, when no paths are given and no project file applies.
.TP
.B NO_COLOR
Turns colour off.
.SH FILES
.TP
.I .condor\-policy.yaml
The project file: hosts, HTCondor release, rule severities and promises.
.SH SEE ALSO
.BR condor_config_val (1),
.BR condor_q (1)
)";

constexpr std::string_view kCompletionEnding = R"(  esac
  if [[ $current == -* ]]; then
    words=$options
  elif [[ $previous == --select || $previous == --ignore || ( $command == rule && -z $words ) ]]; then
    words=$rules
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _condor_policy condor-policy
)";

std::string helpEntry(const std::string& term, std::string_view help) {
  std::string lead = "  " + term;
  if (lead.size() + 2 > kHelpColumn) return lead + "\n" + wrap(help, std::string(kHelpColumn, ' '));
  lead.resize(kHelpColumn, ' ');
  return wrap(help, lead);
}

// "condor-policy lint [OPTIONS] [PATH...]"
std::string usageLine(const Command& command) {
  const Operands& operands = command.operands;
  std::string start = cat("condor-policy ", command.name, " [OPTIONS]");
  if (operands.name.empty()) return start;
  const std::string words =
      operands.name + (operands.most > operands.least && operands.most > 1 ? "..." : "");
  return operands.least > 0 ? cat(start, " ", words) : cat(start, " [", words, "]");
}

// "--slots FILE"
std::string optionSynopsis(const Option& option) {
  if (option.value.empty()) return option.name;
  return option.implied.empty() ? cat(option.name, " ", option.value)
                                : cat(option.name, "[=", option.value, "]");
}

std::string optionDescription(const Option& option) {
  return cat(option.help, option.choices.empty() ? "" : ": " + listInWords(option.choices, "or"),
             option.repeatable ? "; may be repeated" : "");
}

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : cat(c);
  return escaped;
}

std::string manSection(const Command& command) {
  std::string text = cat(".SS \"", roff(usageLine(command)), "\"\n", roff(command.summary), ".\n");
  const auto addEntry = [&text](std::string_view term, std::string_view help) {
    text += cat(".TP\n.B ", roff(term), "\n", roff(help), "\n");
  };
  if (!command.operands.name.empty()) addEntry(command.operands.name, command.operands.help);
  for (const Option& option : command.options) addEntry(optionSynopsis(option), optionDescription(option));
  if (command.examples.empty()) return text;
  text += ".PP\n.EX\n";
  for (const std::string& example : command.examples) text += roff(example) + "\n";
  return text + ".EE\n";
}

std::string completionCase(const Command& command) {
  std::string names = "--help";
  std::string choices;
  for (const Option& option : command.options) {
    names += " " + option.name;
    if (option.choices.empty()) continue;
    choices += cat("      [[ $previous == ", option.name, " ]] && words='", join(option.choices, " "), "'\n");
  }
  return cat("    ", command.name, ")\n      options='", names, "'\n", choices, "      ;;\n");
}

}  // namespace

std::string programHelp(const std::vector<Command>& commands) {
  const auto rows = mapEach(commands, [](const Command& one) { return std::vector{one.name, one.summary}; });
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

std::string manPage(const std::vector<Command>& commands) {
  std::string text =
      cat(".TH CONDOR\\-POLICY 1 \"\" \"condor\\-policy ", programVersion(), "\"\n", kManDescription);
  for (const Command& command : commands) text += manSection(command);
  return cat(text, kManEnding);
}

std::string bashCompletion(const std::vector<Command>& commands) {
  std::vector<std::string_view> ruleNames = mapEach(rules::allRules(), &lint::Rule::name);
  for (const lint::RuleGroup* group : lint::kGroups) ruleNames.push_back(group->name);
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += command.name + " ";
    cases += completionCase(command);
  }
  return cat("_condor_policy() {\n",
             "  local command=${COMP_WORDS[1]} current=${COMP_WORDS[COMP_CWORD]} "
             "previous=${COMP_WORDS[COMP_CWORD-1]}\n",
             "  local options='--help --version' words='' rules='", join(ruleNames, " "), "'\n",
             "  ((COMP_CWORD > 1)) || command=''\n", "  case $command in\n    '' | help) words='", names,
             "help' ;;\n", cases, kCompletionEnding);
}

}  // namespace condor_policy::cli
