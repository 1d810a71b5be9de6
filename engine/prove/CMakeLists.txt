policy_library(prove DEPENDS solve match synth pool facts classad source)
