policy_library(explain_match DEPENDS negotiator schedd startd pool classad source)
