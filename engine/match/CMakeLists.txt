policy_library(match DEPENDS pool classad source)
