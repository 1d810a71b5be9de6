policy_library(synth DEPENDS pool config classad facts source)
