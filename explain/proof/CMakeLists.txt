policy_library(explain_proof DEPENDS explain_match prove match pool classad source)
