policy_library(rules_security DEPENDS lint)
