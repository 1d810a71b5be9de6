policy_library(explain_job DEPENDS schedd pool classad source)
