policy_library(rules_knobs DEPENDS lint)
