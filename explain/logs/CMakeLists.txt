policy_library(logs DEPENDS source classad)
