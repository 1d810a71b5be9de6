policy_library(explain_diff DEPENDS pool simulate negotiator prove schedd solve startd)
