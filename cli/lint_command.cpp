#include "cli/command.h"
#include "cli/pool_options.h"
#include "lint/report/json_report.h"
#include "lint/report/text_report.h"
#include "rules/all_rules.h"

namespace condor_policy::cli {
namespace {

bool fails(const lint::Outcome& outcome, std::string_view failOn) {
  std::size_t count = 0;
  for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Note}) {
    count += outcome.count(severity);
    if (severityName(severity) == failOn) return count > 0;
  }
  return false;
}

Result<ExitStatus> runLint(Invocation& invocation) {
  const Result<pool::Pool> pool = loadPool(invocation, {.paths = invocation.operands(), .required = true});
  if (!pool) return pool.error();
  const lint::Outcome outcome = lint::run(*pool, {rules::allRules()});
  if (invocation.wantsJson()) {
    Invocation::printReport(lint::toJson(*pool, outcome));
  } else {
    Invocation::print(lint::renderText(*pool, outcome, Invocation::palette()));
  }
  return fails(outcome, invocation.value("--fail-on").value_or("warning")) ? ExitStatus::Findings
                                                                           : ExitStatus::Done;
}

}  // namespace

Command lintCommand() {
  const std::vector<Option> options = {
      {"--fail-on",
       "SEVERITY",
       "the least severity that gives exit status 1 (default: warning)",
       false,
       {"note", "warning", "error", "never"}},
  };
  return {.name = "lint",
          .summary = "Check a pool's configuration",
          .operands = {"PATH", "config files and folders; they are grouped into hosts"},
          .options = options + poolOptions(),
          .examples = {"condor-policy lint .",
                       "condor-policy lint --host cm=common.conf,cm.conf --host ep=common.conf,ep.conf"},
          .run = runLint};
}

}  // namespace condor_policy::cli
