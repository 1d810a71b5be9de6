policy_library(explain_proof DEPENDS explain_match prove negotiator pool classad source)
