#include "cli/command.h"
#include "lint/report/rule_pages.h"
#include "lint/selection.h"
#include "rules/all_rules.h"

namespace condor_policy::cli {
namespace {

Result<ExitStatus> runRule(Invocation& invocation) {
  const std::string name = invocation.operands().empty() ? "" : invocation.operands().front();
  Result<lint::Rules> chosen = name.empty() ? rules::allRules() : lint::findRules(name, rules::allRules());
  if (!chosen) return chosen.error();
  const bool isOneRule = equalsIgnoreCase(chosen->front()->name, name);
  if (const std::optional<CondorVersion> version = invocation.version(); version && !isOneRule) {
    std::erase_if(*chosen, [version](const lint::Rule* rule) { return !rule->appliesTo(*version); });
  }

  if (invocation.wantsJson()) {
    const auto ruleJson = [](const lint::Rule* rule) { return lint::toJson(*rule); };
    Invocation::printReport(Json::object({{"rules", Json::array(*chosen, ruleJson)}}));
  } else if (invocation.format() == "markdown") {
    Invocation::print(lint::renderRulesAsMarkdown(*chosen));
  } else if (isOneRule) {
    Invocation::print(lint::renderRulePage(*chosen->front(), Invocation::palette()));
  } else {
    Invocation::print(lint::renderRuleList(*chosen, Invocation::palette()));
  }
  return ExitStatus::Done;
}

}  // namespace

Command ruleCommand() {
  return {.name = "rule",
          .summary = "List the lint rules, or show one",
          .operands = {"ID", "a rule, or a group to list", 0, 1},
          .examples = {"condor-policy rule", "condor-policy rule knob-typo"},
          .run = runRule,
          .formats = {"text", "json", "markdown"}};
}

}  // namespace condor_policy::cli
