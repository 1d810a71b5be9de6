policy_library(eviction DEPENDS explain_hold history startd pool facts classad source)
