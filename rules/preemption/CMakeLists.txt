policy_library(rules_preemption DEPENDS lint prove)
