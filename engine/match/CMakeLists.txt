policy_library(match DEPENDS synth pool facts classad source)
