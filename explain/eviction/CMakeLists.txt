policy_library(eviction DEPENDS logs pool facts classad source)
