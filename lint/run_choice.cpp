#include "lint/run_choice.h"

#include <set>
#include <utility>

#include "lint/selection.h"

namespace condor_policy::lint {
namespace {

using RuleSet = std::set<const Rule*>;

// A rule's own setting outranks its group's, in whichever order they are written.
std::optional<Diagnostic> applyRuleSettings(const Rules& all, const project::Project& project, RuleSet& off,
                                            RunOptions& options) {
  for (const bool isSingle : {false, true}) {
    for (const project::RuleSetting& setting : project.rules) {
      const Result<Rules> rules = findRules(setting.name, all);
      if (!rules) return Diagnostic{rules.error().message, setting.span, rules.error().notes};
      if (equalsIgnoreCase(rules->front()->name, setting.name) != isSingle) continue;
      for (const Rule* rule : *rules) {
        off.insert(rule);
        if (!setting.severity) continue;
        off.erase(rule);
        options.severities[rule] = *setting.severity;
      }
    }
  }
  return std::nullopt;
}

Result<RuleSet> rulesNamedBy(const Rules& all, const std::vector<std::string>& lists,
                             std::string_view option) {
  RuleSet named;
  for (const std::string& list : lists) {
    if (splitAny(list).empty()) return Diagnostic{cat(option, " needs a rule or a group")};
    for (const std::string_view name : splitAny(list)) {
      const Result<Rules> rules = findRules(name, all);
      if (!rules) return rules.error();
      named.insert(rules->begin(), rules->end());
    }
  }
  return named;
}

}  // namespace

Result<RunOptions> chooseRunOptions(const Rules& all, const project::Project& project,
                                    const RuleChoice& choice, Sources& sources) {
  RunOptions options;
  RuleSet off;
  if (std::optional<Diagnostic> error = applyRuleSettings(all, project, off, options))
    return *std::move(error);
  const Result<RuleSet> selected = rulesNamedBy(all, choice.select, "--select");
  if (!selected) return selected.error();
  const Result<RuleSet> ignored = rulesNamedBy(all, choice.ignore, "--ignore");
  if (!ignored) return ignored.error();
  for (const Rule* rule : all) {
    const bool isWanted = selected->empty() ? !off.contains(rule) : selected->contains(rule);
    (isWanted && !ignored->contains(rule) ? options.rules : options.unselected).push_back(rule);
  }
  if (options.rules.empty()) return Diagnostic{"no rule is left to run"};

  const std::string path = choice.baseline.value_or(project.baseline);
  if (path.empty() || path == "none") return options;
  const Result<const SourceFile*> file = sources.open(path);
  if (!file) return Diagnostic{file.error().message, {}, {{{}, "--write-baseline writes a baseline"}}};
  Result<Baseline> baseline = Baseline::read(**file, sources.fileSystem());
  if (!baseline) return baseline.error();
  options.baseline = *std::move(baseline);
  return options;
}

}  // namespace condor_policy::lint
