policy_library(explain_cycle DEPENDS simulate negotiator classad source)
