#include "cli/lint_options.h"

#include <utility>

#include "lint/run_choice.h"
#include "rules/all_rules.h"

namespace condor_policy::cli {

std::vector<Option> ruleOptions() {
  return {{"--select", "RULE[,RULE...]", "run only these rules or groups", true},
          {"--ignore", "RULE[,RULE...]", "leave out these rules or groups", true},
          {.name = "--fail-on",
           .value = "SEVERITY",
           .help = "the least severity that gives exit status 1 (default: warning)",
           .choices = {"note", "warning", "error", "never"}}};
}

std::optional<Severity> failOn(const Invocation& invocation) {
  return severityNamed(invocation.value("--fail-on").value_or("warning"));
}

bool failsOn(const Invocation& invocation, Severity severity) {
  const std::optional<Severity> least = failOn(invocation);
  return least && severity >= *least;
}

Result<lint::RunOptions> readRunOptions(const Invocation& invocation, const project::Project& project) {
  const lint::RuleChoice choice{invocation.values("--select"), invocation.values("--ignore"),
                                invocation.has("--write-baseline") ? "none" : invocation.value("--baseline")};
  return lint::chooseRunOptions(rules::allRules(), project, choice, invocation.sources());
}

lint::Reload reloader(const Invocation& invocation, PoolRequest request) {
  return [&invocation, request = std::move(request)](Sources& sources) {
    return loadPool(invocation.withSources(sources), request);
  };
}

}  // namespace condor_policy::cli
