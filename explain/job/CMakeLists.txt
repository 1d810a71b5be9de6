policy_library(explain_job DEPENDS explain_match simulate_inputs negotiator schedd pool classad source)
