// Simple commands: the shell's own, and those that start another.
#include <utility>

#include "engine/repository/common/text_edits.h"
#include "engine/repository/shell/interpreter.h"
#include "engine/repository/shell/options.h"
#include "engine/repository/shell/script.h"
#include "engine/source/file_system.h"
#include "engine/source/text.h"

namespace condor_policy::repository::shell {

CommandStatus ShellSession::runSimple(const ShellCommand& command) {
  if (!command.words.empty() && declares(command.words.front().bare())) {
    declare(command);
    return CommandStatus::Success;
  }
  Arguments words;
  for (const ShellWord& word : command.words) addFields(word, words);
  const bool isForOneCommand = !words.empty();
  ShellVariables hidden;
  for (const ShellAssignment& assignment : command.assignments) {
    if (isForOneCommand) hidden.try_emplace(assignment.name.str(), variables_[assignment.name.str()]);
    assign(assignment);
    if (isForOneCommand) variables_[assignment.name.str()].exported = true;
  }
  const CommandStatus status =
      isForOneCommand ? invoke(std::move(words), command.span) : CommandStatus::Likely;
  for (auto& [name, variable] : hidden) variables_[name] = std::move(variable);
  return status;
}

void ShellSession::declare(const ShellCommand& command) {
  Arguments words;
  for (std::size_t at = 1; at < command.words.size(); ++at) addFields(command.words[at], words);
  const CommandOptions given(words);
  const bool isLocal = command.words.front().bare() == "local";
  const bool exports = command.words.front().bare() == "export" || given.has("x");
  const auto note = [&](const std::string& name) {
    if (isLocal) frames_.back().hidden.try_emplace(name, variables_[name]);
    if (exports) variables_[name].exported = true;
  };
  for (const TracedText& word : given.operands) {
    const auto [name, value] = nameAndValue(word);
    note(name.str());
    if (value || isLocal) assign(name, value ? Data::text(*value) : Data::undefined());
  }
  for (const ShellAssignment& assignment : command.assignments) {
    note(assignment.name.str());
    assign(assignment);
  }
}

CommandStatus ShellSession::invoke(Arguments words, const Span& span) {
  if (words.empty() || depth_ >= kMaxNesting || !spend(words.size())) return CommandStatus::Unknown;
  const std::string path = words.front().str();
  words.erase(words.begin());
  const ShellCall command{std::string(fileName(path)), std::move(words), span};
  ++depth_;
  std::optional<CommandStatus> status;
  if (const auto function = functions_.find(path); function != functions_.end()) {
    called_.insert(path);
    // It may be defined anew while it runs.
    const std::shared_ptr<const ShellCommand> body = function->second;
    status = call(*body, command.arguments);
  }
  if (!status) status = runBuiltIn(command);
  if (!status) status = runFileCommand(command) ? CommandStatus::Likely : runProgram(command, path);
  --depth_;
  return *status;
}

std::optional<CommandStatus> ShellSession::runBuiltIn(const ShellCall& command) {
  const std::string& name = command.name;
  const Arguments& arguments = command.arguments;
  const std::string first = arguments.empty() ? "" : arguments.front().str();
  std::optional<Arguments>& positional = frames_.back().arguments;
  if (name == "false") return CommandStatus::Failure;
  if (name == "test") return test(arguments, nullptr);
  if (name == "[" && !arguments.empty()) return test({arguments.begin(), arguments.end() - 1}, nullptr);
  if (isWordOf(name, "exit return break continue")) return leave(command);
  if (isWordOf(name, "read getopts let mapfile readarray")) {
    forget(command);
    return CommandStatus::Unknown;
  }
  if ((name == "source" || name == ".") && !arguments.empty())
    return runFile(absolute(first), {arguments.begin() + 1, arguments.end()}, true, command.span);
  if (name == "eval") return interpret(joinTexts(arguments, " "), positional, true);
  if (name == "cd" || name == "pushd" || name == "popd") {
    changeFolder(first.empty() || first == "-" ? config::kHoleText : first);
  } else if (name == "unset") {
    for (const TracedText& each : CommandOptions(arguments).operands) assign(each, Data::undefined());
  } else if (name == "shift") {
    const std::int64_t count = parseInteger(first.empty() ? "1" : first).value_or(-1);
    if (count < 0) positional.reset();
    if (positional && static_cast<std::size_t>(count) <= positional->size())
      positional->erase(positional->begin(), positional->begin() + count);
  } else if (name == "set") {
    if (first == "--") positional = Arguments(arguments.begin() + 1, arguments.end());
  } else if (!isWordOf(name, "true : shopt trap umask")) {
    return std::nullopt;
  }
  return CommandStatus::Success;
}

CommandStatus ShellSession::leave(const ShellCall& command) {
  const std::string code = command.arguments.empty() ? "" : command.arguments.front().str();
  const std::string& name = command.name;
  // A script that is sure to fail wants a value that the repository leaves to its user, so read on.
  if (name == "exit" && route_.empty() && !code.empty() && code != "0") return CommandStatus::Likely;
  flow_ = name == "exit"     ? Course::Exit
          : name == "return" ? Course::Return
          : name == "break"  ? Course::Break
                             : Course::Continue;
  return code == "0"          ? CommandStatus::Success
         : parseInteger(code) ? CommandStatus::Failure
                              : CommandStatus::Unknown;
}

// Every name in the arguments may get a value that we do not know.
void ShellSession::forget(const ShellCall& command) {
  const CommandOptions given(command.arguments, "dnptu");
  // `read -d '' NAME <<EOF` is a way to write a long value.
  const Arguments delimiters = given.values("d");
  if (command.name == "read" && input_ && given.operands.size() == 1 && delimiters.size() == 1 &&
      delimiters[0].empty())
    return assign(given.operands.front(), Data::text(files_.textOf(input(command.span), route_).trimmed()));
  input_.reset();
  for (const TracedText& operand : given.operands) {
    const bool onlyCompares =
        command.name == "let" && !hasMatch(operand.str(), R"(\+\+|--|[^=<>!]=[^=])").value_or(true);
    for (const TracedText& name : onlyCompares ? Arguments() : operand.split(" ()+-*/%=<>!&|,$"))
      assign(name, Data::text(holeFor(command.span)));
  }
}

CommandStatus ShellSession::runProgram(const ShellCall& command, const std::string& path) {
  const std::string& name = command.name;
  if (isWordOf(name, "sh bash dash ash zsh su")) return runShell(command);
  if (name == "ssh") {
    const Arguments operands = CommandOptions(command.arguments, "bcDEeFiJLlmopRSWw", true).operands;
    if (operands.empty()) return CommandStatus::Likely;
    const TracedText remote = operands.size() > 1 ? joinTexts({operands.begin() + 1, operands.end()}, " ")
                                                  : madeAt("sh", command.span);
    // One script may reach several machines, so none is sure to get what it writes.
    perhaps(command.span, [&] { interpret(remote, Arguments(), false); });
    input_.reset();
    return CommandStatus::Unknown;
  }
  const bool takesUser = isWordOf(name, "gosu su-exec");
  if (takesUser || isWordOf(name, "exec sudo env nohup time tini dumb-init command catatonit")) {
    const CommandOptions given(command.arguments, name == "sudo" ? "ug" : "", true);
    if (name == "command" && given.has("v")) return CommandStatus::Unknown;
    auto word = given.operands.begin() + (takesUser && !given.operands.empty() ? 1 : 0);
    if (word == given.operands.end()) return CommandStatus::Likely;
    // Whatever it becomes, it is the container's main process.
    if (name == "exec") noteDaemons();
    const CommandStatus status = isolated([&] {
      for (; word != given.operands.end(); ++word) {
        const auto [variable, value] = nameAndValue(*word);
        if (!value) break;
        exportVariable(variable, Data::text(*value));
      }
      return invoke({word, given.operands.end()}, command.span);
    });
    if (name == "exec") flow_ = Course::Exit;
    return status;
  }
  if (isWordOf(name, "condor_master supervisord")) noteDaemons();
  startsMaster_ = startsMaster_ || (name == "condor_master" && !isDormant(route_));

  std::string file = absolute(path);
  for (const std::string_view folder :
       {"/usr/bin", "/usr/sbin", "/bin", "/usr/local/bin", "/usr/local/sbin"}) {
    if (path == name && files_.read(joinPath(folder, name), route_)) file = joinPath(folder, name);
  }
  if (path != name || file != absolute(path)) return runFile(file, command.arguments, false, command.span);
  print(readOrHole("", command.span));
  input_.reset();
  const bool isQuestion =
      isWordOf(name, "grep egrep which type hash id getent pgrep cmp diff mountpoint ping nc nvidia-smi");
  return isQuestion ? CommandStatus::Unknown : CommandStatus::Likely;
}

CommandStatus ShellSession::runShell(const ShellCall& command) {
  const bool isSu = command.name == "su";
  const CommandOptions given(command.arguments, isSu ? "cs" : "o", !isSu);
  const Arguments& operands = given.operands;
  if (isSu)
    return given.has("c") ? interpret(given.values("c").front(), Arguments(), false) : CommandStatus::Likely;
  if (operands.empty() || given.has("s"))
    return input_ ? interpret(files_.textOf(input(command.span), route_), operands, false)
                  : CommandStatus::Likely;
  if (given.has("c"))
    return interpret(operands.front(),
                     Arguments(operands.begin() + (operands.size() > 1 ? 2 : 1), operands.end()), false);
  return runFile(absolute(operands.front().str()), {operands.begin() + 1, operands.end()}, false,
                 command.span);
}

CommandStatus ShellSession::runFile(const std::string& path, Arguments arguments, bool sourced,
                                    const Span& span) {
  const Chunks chunks = read(path).value_or(Chunks());
  const TracedText text = files_.textOf(chunks, route_);
  if (chunks.empty() || (text.str().starts_with("#!") && !hasShellLine(text.str()))) {
    if (!sourced) print(readOrHole("", span));
    return CommandStatus::Likely;
  }
  // A script that calls itself gets other arguments each time, and we may not know which.
  if (!running_.insert(path).second) return CommandStatus::Likely;
  if (!isDormant(route_)) scripts_.insert(chunks.front().source);
  // More arguments may be given when it is started.
  std::optional<Arguments> known =
      sourced && arguments.empty() ? frames_.back().arguments : std::optional(std::move(arguments));
  if (known && (known->empty() ? frames_.size() == 1 : known->back().str() == config::kHoleText))
    known.reset();
  const CommandStatus status = interpret(text, std::move(known), sourced);
  running_.erase(path);
  return status;
}

}  // namespace condor_policy::repository::shell
