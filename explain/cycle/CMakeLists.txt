policy_library(explain_cycle DEPENDS negotiator classad source)
