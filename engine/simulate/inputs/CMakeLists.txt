policy_library(simulate_inputs DEPENDS simulate schedd negotiator startd pool classad source)
