policy_library(explain_hold DEPENDS history classad source)
