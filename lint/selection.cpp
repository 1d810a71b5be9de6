#include "lint/selection.h"

namespace condor_policy::lint {

Result<Rules> findRules(std::string_view name, const Rules& all) {
  Rules found;
  std::vector<std::string> names;
  for (const Rule* rule : all) {
    if (equalsIgnoreCase(rule->name, name) || equalsIgnoreCase(rule->group->name, name))
      found.push_back(rule);
    names.emplace_back(rule->name);
    names.emplace_back(rule->group->name);
  }
  if (!found.empty()) return found;
  return Diagnostic{cat("there is no rule or group '", name, "'", didYouMean(name, names)),
                    {},
                    {{{}, "'condor-policy rule' lists them"}}};
}

}  // namespace condor_policy::lint
