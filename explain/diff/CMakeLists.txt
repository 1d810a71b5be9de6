policy_library(explain_diff DEPENDS explain_replay pool simulate negotiator prove schedd solve startd)
