policy_library(rules_preemption DEPENDS lint rules_scene)
