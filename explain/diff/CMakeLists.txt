policy_library(explain_diff DEPENDS pool negotiator prove solve startd)
