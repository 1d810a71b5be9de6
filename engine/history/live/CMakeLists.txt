policy_library(live DEPENDS history classad source)
