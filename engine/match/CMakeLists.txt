policy_library(match DEPENDS source)
