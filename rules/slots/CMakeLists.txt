policy_library(rules_slots DEPENDS lint synth)
