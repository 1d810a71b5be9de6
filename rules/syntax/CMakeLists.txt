policy_library(rules_syntax DEPENDS lint rules_knobs)
