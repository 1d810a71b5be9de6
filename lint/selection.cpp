#include "lint/selection.h"

#include <algorithm>

namespace condor_policy::lint {

bool Coverage::hasChecked(std::string_view name) const {
  const auto answers = [name](const Rule* rule) { return rule->answersTo(name); };
  const auto count = std::ranges::count_if(checked, answers);
  return count > 0 && count == std::ranges::count_if(known, answers);
}

Result<Rules> findRules(std::string_view name, const Rules& all) {
  Rules found;
  std::vector<std::string> names;
  for (const Rule* rule : all) {
    if (rule->answersTo(name)) found.push_back(rule);
    names.emplace_back(rule->name);
    names.emplace_back(rule->group->name);
  }
  if (!found.empty()) return found;
  return Diagnostic{cat("there is no rule or group '", name, "'", didYouMean(name, names)),
                    {},
                    {{{}, "'condor-policy rule' lists them"}}};
}

}  // namespace condor_policy::lint
