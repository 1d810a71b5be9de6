policy_library(explain_job DEPENDS explain_match negotiator schedd pool classad source)
