policy_library(explain_eval DEPENDS classad source)
