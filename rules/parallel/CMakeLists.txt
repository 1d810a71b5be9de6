policy_library(rules_parallel DEPENDS lint rules_scene)
