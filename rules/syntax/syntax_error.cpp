#include "lint/rule.h"

namespace condor_policy::rules {
namespace {

void checkSyntaxError(lint::Context& context, const pool::Host& host) {
  // A line under `if $(IsStartd)` is an error only as the startd reads it.
  for (const pool::Daemon* daemon : host.daemons()) {
    for (const config::SyntaxError& error : daemon->config().errors()) {
      context.add({.message = "HTCondor will not start: " + error.message, .primary = error.span});
    }
  }
}

}  // namespace

extern const lint::Rule kSyntaxError{
    .name = "syntax-error",
    .group = &lint::kSyntax,
    .severity = Severity::Error,
    .summary = "A line that HTCondor cannot read.",
    .why =
        "Every daemon and every command stops at the first such line, so one stray line takes the whole host "
        "out of "
        "the pool at its next restart.",
    .exceptions = "HTCondor accepts a `[heading]` line, and the old form `NAME : value`.",
    .bad = "START True\n",
    .good = "START = True\n",
    .upstream = "condor_utils/config.cpp, `Parse_macros`",
    .checkHost = checkSyntaxError,
};

}  // namespace condor_policy::rules
