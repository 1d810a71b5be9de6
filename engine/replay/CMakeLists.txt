policy_library(replay DEPENDS simulate_inputs simulate history negotiator schedd startd pool facts classad source)
