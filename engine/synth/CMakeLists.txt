policy_library(synth DEPENDS source classad config)
