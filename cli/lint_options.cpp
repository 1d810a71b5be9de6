#include "cli/lint_options.h"

#include <algorithm>
#include <set>
#include <utility>

#include "lint/selection.h"
#include "rules/all_rules.h"

namespace condor_policy::cli {
namespace {

using RuleSet = std::set<const lint::Rule*>;

// A rule's own setting outranks its group's, in whichever order they are written.
std::optional<Diagnostic> applyRuleSettings(const project::Project& project, RuleSet& off,
                                            lint::RunOptions& options) {
  for (const bool isSingle : {false, true}) {
    for (const project::RuleSetting& setting : project.rules) {
      const Result<lint::Rules> rules = lint::findRules(setting.name, rules::allRules());
      if (!rules) return Diagnostic{rules.error().message, setting.span, rules.error().notes};
      if (equalsIgnoreCase(rules->front()->name, setting.name) != isSingle) continue;
      for (const lint::Rule* rule : *rules) {
        off.insert(rule);
        if (!setting.severity) continue;
        off.erase(rule);
        options.severities[rule] = *setting.severity;
      }
    }
  }
  return std::nullopt;
}

Result<RuleSet> rulesNamedBy(const Invocation& invocation, std::string_view option) {
  RuleSet named;
  for (const std::string& list : invocation.values(option)) {
    if (splitAny(list).empty()) return Diagnostic{cat(option, " needs a rule or a group")};
    for (const std::string_view name : splitAny(list)) {
      const Result<lint::Rules> rules = lint::findRules(name, rules::allRules());
      if (!rules) return rules.error();
      named.insert(rules->begin(), rules->end());
    }
  }
  return named;
}

}  // namespace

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
  lint::RunOptions options;
  RuleSet off;
  if (std::optional<Diagnostic> error = applyRuleSettings(project, off, options)) return *std::move(error);
  const Result<RuleSet> selected = rulesNamedBy(invocation, "--select");
  if (!selected) return selected.error();
  const Result<RuleSet> ignored = rulesNamedBy(invocation, "--ignore");
  if (!ignored) return ignored.error();
  for (const lint::Rule* rule : rules::allRules()) {
    const bool isWanted = selected->empty() ? !off.contains(rule) : selected->contains(rule);
    (isWanted && !ignored->contains(rule) ? options.rules : options.unselected).push_back(rule);
  }
  if (options.rules.empty()) return Diagnostic{"no rule is left to run"};

  const std::string path = invocation.value("--baseline").value_or(project.baseline);
  if (path.empty() || path == "none" || invocation.has("--write-baseline")) return options;
  const Result<const SourceFile*> file = invocation.sources().open(path);
  if (!file) return Diagnostic{file.error().message, {}, {{{}, "--write-baseline writes a baseline"}}};
  Result<lint::Baseline> baseline = lint::Baseline::read(**file, invocation.sources().fileSystem());
  if (!baseline) return baseline.error();
  options.baseline = *std::move(baseline);
  return options;
}

lint::Reload reloader(const Invocation& invocation, PoolRequest request) {
  return [&invocation, request = std::move(request)](Sources& sources) {
    return loadPool(invocation.withSources(sources), request);
  };
}

}  // namespace condor_policy::cli
