policy_library(eviction DEPENDS history pool facts classad source)
