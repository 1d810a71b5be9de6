policy_library(rules_expressions DEPENDS lint solve synth)
