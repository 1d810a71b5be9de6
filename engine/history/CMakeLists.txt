policy_library(history DEPENDS source classad)
