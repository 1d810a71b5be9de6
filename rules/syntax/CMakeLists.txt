policy_library(rules_syntax DEPENDS lint)
