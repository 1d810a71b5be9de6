#include <cstdio>
#include <cstdlib>

#include "cli/command.h"
#include "editor/server.h"

namespace condor_policy::cli {
namespace {

Result<ExitStatus> runServer(Invocation& invocation) {
  editor::LanguageServer server(stdin, stdout, programVersion(), invocation.version());
  // The protocol sets these statuses. An editor that is closing must not wait for a proof to end.
  std::_Exit(server.run() ? 0 : 1);
}

}  // namespace

Command serverCommand() {
  return {.name = "server",
          .summary = "Serve an editor: the language server, on standard input and output",
          .operands = {},
          .options = {{"--stdio", "", "changes nothing; some editors pass it"}},
          .examples = {"condor-policy server"},
          .run = runServer,
          .formats = {},
          .showsProgress = false};
}

}  // namespace condor_policy::cli
