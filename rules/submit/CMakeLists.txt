policy_library(rules_submit DEPENDS lint rules_expressions solve schedd startd)
