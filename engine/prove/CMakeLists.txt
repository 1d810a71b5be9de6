policy_library(prove DEPENDS solve negotiator startd pool facts classad source TEST_DEPENDS schedd)
