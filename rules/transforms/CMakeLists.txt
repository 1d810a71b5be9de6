policy_library(rules_transforms DEPENDS lint rules_expressions solve schedd)
