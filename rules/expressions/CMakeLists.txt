policy_library(rules_expressions DEPENDS lint rules_knobs solve schedd startd)
