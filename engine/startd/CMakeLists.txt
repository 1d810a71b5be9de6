policy_library(startd DEPENDS pool config classad facts source TEST_DEPENDS schedd)
