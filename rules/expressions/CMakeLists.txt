policy_library(rules_expressions DEPENDS lint solve schedd startd)
