policy_library(explain_cycle DEPENDS match classad source)
