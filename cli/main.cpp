#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <new>
#include <optional>

#include "cli/help.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "engine/source/collections.h"
#include "engine/source/secrets.h"
#include "engine/source/text.h"

namespace condor_policy::cli {
namespace {

Result<ExitStatus> printAndFinish(const std::string& text) {
  Invocation::print(text);
  return ExitStatus::Done;
}

Result<ExitStatus> runCommand(const Command& command, const std::vector<std::string>& words,
                              Sources& sources) {
  Result<Invocation> invocation = parseArguments(command, words, sources);
  if (!invocation) return invocation.error();
  for (const std::string& release : invocation->values("--condor-version"))
    warnIfNewerThanFacts(CondorVersion::parse(release).value_or(CondorVersion()));
  if (invocation->has("--help")) return printAndFinish(commandHelp(command));
  const bool awaitsTyping = invocation->readsStandardInput() && isatty(STDIN_FILENO) != 0;
  std::optional<ProgressLine> line;
  if (command.showsProgress && !awaitsTyping) line.emplace();
  return command.run(*invocation);
}

Result<ExitStatus> dispatch(std::vector<std::string> words, Sources& sources) {
  const std::vector<Command> commands = allCommands();
  if (words.size() == 2 && words[0] == "help") {
    if (words[1] == "--man") return printAndFinish(manPage(commands));
    if (words[1] == "--bash-completion") return printAndFinish(bashCompletion(commands));
    words = {words[1], "--help"};
  }
  const std::string name = words.empty() ? "" : words[0];
  if (name == "--help" || name == "-h" || name == "help") return printAndFinish(programHelp(commands));
  if (name == "--version") return printAndFinish(cat("condor-policy ", programVersion(), "\n"));
  if (words.empty()) {
    std::fputs(programHelp(commands).c_str(), stderr);
    return ExitStatus::CouldNotRun;
  }

  const Command* const command = firstWith(commands, &Command::name, name);
  if (command == nullptr) {
    const std::vector<std::string> names = mapEach(commands, &Command::name);
    return errorWithHint(cat("unknown command '", name, "'", didYouMean(name, names)),
                         "the commands are " + listInWords(names));
  }
  return runCommand(*command, {words.begin() + 1, words.end()}, sources);
}

ExitStatus fail(const Diagnostic& error) {
  Invocation::warn(error);
  return ExitStatus::CouldNotRun;
}

ExitStatus runProgram(int argc, char** argv) {
  const SecretKeeper keeper;
  try {
    Sources sources;
    const Result<ExitStatus> status = dispatch({argv + 1, argv + argc}, sources);
    if (!status) return fail(status.error());
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return *status;
    return fail({"cannot write the report: " + toLower(std::strerror(errno))});
  } catch (const std::bad_alloc&) {
    return fail({"out of memory"});
  } catch (const std::exception& error) {
    return fail({cat("internal error: ", error.what())});
  }
}

}  // namespace
}  // namespace condor_policy::cli

int main(int argc, char** argv) { return static_cast<int>(condor_policy::cli::runProgram(argc, argv)); }
