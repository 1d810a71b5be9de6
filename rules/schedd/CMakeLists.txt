policy_library(rules_schedd DEPENDS lint rules_expressions solve schedd startd)
