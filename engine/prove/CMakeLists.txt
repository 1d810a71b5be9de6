policy_library(prove DEPENDS solve simulate negotiator startd pool facts classad source TEST_DEPENDS schedd)
