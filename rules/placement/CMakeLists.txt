policy_library(rules_placement DEPENDS lint rules_scene)
