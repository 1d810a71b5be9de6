policy_library(explain_why DEPENDS eviction explain_hold explain_match explain_page live simulate negotiator history pool classad source)
