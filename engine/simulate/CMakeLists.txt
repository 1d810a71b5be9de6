policy_library(simulate DEPENDS negotiator startd pool facts classad source)
