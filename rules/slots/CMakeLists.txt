policy_library(rules_slots DEPENDS lint startd)
