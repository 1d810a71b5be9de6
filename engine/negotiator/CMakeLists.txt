policy_library(negotiator DEPENDS startd pool facts classad source TEST_DEPENDS simulate)
