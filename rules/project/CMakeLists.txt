policy_library(rules_project DEPENDS lint prove)
