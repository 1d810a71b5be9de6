#include "rules/all_rules.h"

namespace condor_policy::rules {

#define RULE(name) extern const lint::Rule name;
#include "rules/table.inc"
#undef RULE

lint::Rules allRules() {
  return {
#define RULE(name) &(name),
#include "rules/table.inc"
#undef RULE
  };
}

}  // namespace condor_policy::rules
