#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cli/command.h"
#include "engine/source/collections.h"
#include "engine/source/text.h"

namespace condor_policy::cli {
namespace {

Diagnostic usageError(const Command& command, std::string message) {
  return errorWithHint(std::move(message),
                       cat("'condor-policy ", command.name, " --help' lists the options"));
}

CLI::Option* declare(CLI::App& app, const Option& option) {
  if (option.value.empty()) return app.add_flag(option.name)->disable_flag_override();
  if (!option.implied.empty()) return app.add_flag(cat(option.name, "{", option.implied, "}"));
  return app.add_option(option.name)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

std::optional<std::string> checkValues(const Option& option, const std::vector<std::string>& values) {
  if (values.size() > 1 && !option.repeatable && !option.value.empty())
    return option.name + " was given more than once";
  for (const std::string& value : values) {
    if (!option.choices.empty() && !hasItem(option.choices, value)) {
      return cat(option.name, " takes ", listInWords(option.choices, "or"), ", not '", value, "'");
    }
    if (option.name == "--condor-version" && CondorVersion::parse(value) < CondorVersion::oldest()) {
      return cat("--condor-version takes a release such as ", CondorVersion().text(), ", not '", value, "'");
    }
  }
  return std::nullopt;
}

std::optional<std::string> checkOperands(const Command& command, const std::vector<std::string>& operands) {
  const std::size_t most = command.operands.name.empty() ? 0 : command.operands.most;
  if (operands.size() < command.operands.least) {
    return cat(command.name, " needs ", command.operands.name, ": ", command.operands.help);
  }
  if (operands.size() > most) return cat("unexpected argument '", operands[most], "'");
  return std::nullopt;
}

}  // namespace

Result<Invocation> parseArguments(const Command& command, const std::vector<std::string>& words,
                                  Sources& sources) {
  CLI::App app;
  app.allow_extras();
  for (const Option& option : command.options) declare(app, option);

  const auto separator = std::find(words.begin(), words.end(), "--");
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(separator), words.rend()));
  } catch (const CLI::CallForHelp&) {
    return Invocation({{"--help", {}}}, {}, sources);
  } catch (const CLI::ParseError& error) {
    return usageError(command, error.what());
  }

  std::vector<std::string> operands = app.remaining();
  for (const std::string& word : operands) {
    if (word.size() < 2 || word[0] != '-' || !(word[1] == '-' || isLetter(word[1]))) continue;
    const std::string name = word.substr(0, word.find('='));
    return usageError(command, cat("unknown option '", name, "'",
                                   didYouMean(name, mapEach(command.options, &Option::name))));
  }
  if (separator != words.end()) operands.insert(operands.end(), separator + 1, words.end());
  if (const auto problem = checkOperands(command, operands)) return usageError(command, *problem);

  Invocation::Values values;
  for (const Option& option : command.options) {
    const std::vector<std::string>& given = app.get_option(option.name)->results();
    if (const auto problem = checkValues(option, given)) return usageError(command, *problem);
    if (!given.empty()) values[option.name] = given;
  }
  return Invocation(std::move(values), std::move(operands), sources);
}

}  // namespace condor_policy::cli
