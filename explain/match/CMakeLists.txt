policy_library(explain_match DEPENDS match synth pool classad source)
