policy_library(simulate DEPENDS negotiator schedd startd pool facts classad source)
