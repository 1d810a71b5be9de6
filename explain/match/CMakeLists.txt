policy_library(explain_match DEPENDS simulate negotiator schedd startd pool classad source)
